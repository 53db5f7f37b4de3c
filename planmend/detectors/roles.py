"""Roles: the objects that lie up to two relations away from an operator's own.

A role such as "the neighbours of the cell ahead" picks out a set of objects in any state, which
lets a repair speak of things that the operator never mentioned.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, permutations, product

from planmend.planning.formulas import (
    Atom,
    Binding,
    Formula,
    Parameter,
    constants,
    free_variables,
    is_variable,
    walk,
)
from planmend.planning.model import Case, Model
from planmend.planning.state import State

_MOST_HOPS = 2


class Language:
    """What repairs may say, and which of it the original model already says."""

    def __init__(self, prior: Model, new_objects: Mapping[str, str], example: State) -> None:
        self.vocabulary = prior.with_constants(new_objects).vocabulary
        self.new = frozenset(new_objects)
        self.named_types = frozenset(self.vocabulary.constants.values())
        nodes = [node for case in prior.cases() for node in case.nodes]
        self.used_types = frozenset(self.vocabulary.constants.get(c) for c in constants(nodes))
        self.used_arguments: dict[tuple[str, int], dict[str, None]] = {}
        for atom in walk(nodes):
            if isinstance(atom, Atom):
                for position, term in enumerate(atom.args):
                    if not is_variable(term):
                        self.used_arguments.setdefault((atom.predicate, position), {})[term] = None
        self.familiar = frozenset(pair for case in prior.cases() for pair in _tested_roles(case))
        self.symmetric = frozenset(
            name
            for name, parameters in self.vocabulary.predicates.items()
            if len(parameters) > 1 and _is_symmetric(example.relation(name))
        )
        self.single_valued = frozenset(
            name
            for name, parameters in self.vocabulary.predicates.items()
            if len(parameters) > 1 and _is_single_valued(example.relation(name))
        )
        """The predicates whose last argument follows from the others."""

    def pointed(self, case: Case) -> Case:
        """Give the case a parameter for each pointer, so that roles can start from it."""
        for pointer in self.vocabulary.pointers:
            if not any(_binds_pointer(c, pointer) for c in case.conditions):
                taken = variables_in(case)
                type_name = self.vocabulary.predicates[pointer][0].type
                name = next(n for n in _numbered(f"?{pointer}") if n not in taken)
                case = replace(
                    case,
                    parameters=(*case.parameters, Parameter(name, type_name)),
                    conditions=(*case.conditions, Atom(pointer, (name,))),
                )
        return case

    def unpointed(self, case: Case, original: Case) -> Case:
        """Take away the parameters that `pointed` added and nothing came to use."""
        for parameter in case.parameters:
            users = [node for node in case.nodes if parameter.name in free_variables(node)]
            pointers = self.vocabulary.pointers
            is_idle = len(users) == 1 and any(_binds_pointer(users[0], p) for p in pointers)
            if is_idle and parameter not in original.parameters:
                case = replace(
                    case,
                    parameters=tuple(p for p in case.parameters if p != parameter),
                    conditions=tuple(c for c in case.conditions if c != users[0]),
                )
        return case


@dataclass(frozen=True, eq=False)
class Role:
    type: str
    key: Hashable
    """The same for the same path from the pointers, in any operator."""
    variable: str = ""
    """Set for an operator's own parameters. Other roles come through an atom."""
    predicate: str = ""
    output: int = 0
    inputs: tuple["Role | str | None", ...] = ()
    """For each of the atom's arguments: a role, an object, or None for the output and for any."""
    hops: int = 0
    weight: float = 0.0
    """How much it takes to say it."""


class Roles:
    """All the roles of one operator, simplest first."""

    def __init__(self, language: Language, case: Case, visible: Sequence[Parameter] = ()) -> None:
        self.language = language
        self.case = case
        fixing = {*language.single_valued, *language.vocabulary.pointers}
        self.pinned = {key for key, _ in _tested_roles(case) if key[0] in fixing}
        """The keys of the roles that hold one object, which the operator names."""
        self._taken = variables_in(case) | {parameter.name for parameter in visible}
        keys = _parameter_keys(case)
        self._by_key: dict[Hashable, Role] = {}
        for p in (*visible, *case.parameters):
            # Two parameters that are bound by the same path still need a role each.
            if not self._add(Role(p.type, keys.get(p.name, p.name), p.name)):
                self._add(Role(p.type, p.name, p.name))
        own = list(self._by_key.values())
        for name, parameters in language.vocabulary.predicates.items():
            if len(parameters) == 1 and parameters[0].type in language.named_types:
                self._add(Role(parameters[0].type, (name, 0, (None,)), "", name, 0, (None,)))
        self._sides = self._grow([role for role in own if role.type in language.named_types], [])
        self._grow([role for role in own if role.type not in language.named_types], self._sides)
        self.all = sorted(self._by_key.values(), key=lambda role: role.weight)

    def _add(self, role: Role) -> bool:
        return self._by_key.setdefault(role.key, role) is role

    def _grow(self, roots: list[Role], sides: list[Role]) -> list[Role]:
        grown = list(roots)
        for role in grown:
            grown += filter(self._add, self._steps_from(role, sides))
        return grown

    def _steps_from(self, source: Role, sides: list[Role]) -> Iterator[Role]:
        language = self.language
        from_named = source.type in language.named_types
        for name, parameters in language.vocabulary.predicates.items():
            for start, output in permutations(range(len(parameters)), 2):
                target = parameters[output].type
                to_named = target in language.named_types
                # Reading off a named object, such as a cell's item, ends a path and is no hop.
                hops = source.hops + (from_named or not to_named)
                if (
                    parameters[start].type != source.type
                    or hops > _MOST_HOPS
                    or (from_named and (source.hops and source.predicate != name))
                    or (from_named and target != source.type)
                    or (to_named and len(parameters) > 2)
                    or (start > output and name in language.symmetric)
                ):
                    continue
                choices: list[list[Role | str | None]] = [
                    [None, *(side for side in sides if side.type == parameter.type)]
                    for parameter in parameters
                ]
                for position, listed in enumerate(choices):
                    listed += language.used_arguments.get((name, position), ())
                choices[start], choices[output] = [source], [None]
                for inputs in product(*choices):
                    if from_named and source.hops and (source.output != output or output == 0):
                        continue  # One way round is enough for the second step.
                    roles = [given for given in inputs if isinstance(given, Role)]
                    weight = sum(role.weight for role in roles) + (0.25 if to_named else 0.5)
                    key = (name, output, tuple(getattr(given, "key", given) for given in inputs))
                    yield Role(target, key, "", name, output, inputs, hops, weight)

    def members(self, state: State, binding: Binding) -> dict[Role, set[str]]:
        found: dict[Role, set[str]] = {}
        for role in self.all:
            if role.variable:
                found[role] = {binding[role.variable]}
                continue
            positions = tuple(i for i, given in enumerate(role.inputs) if given)
            choices = [found[g] if isinstance(g, Role) else (g,) for g in role.inputs if g]
            relation = state.relation(role.predicate)
            found[role] = {
                row[role.output]
                for key in product(*choices)
                for row in relation.lookup(positions, key)
            }
        return found

    def spell(
        self, role: Role, ending: str | None = None, taken: Iterable[str] = ()
    ) -> tuple[list[Parameter], list[Formula], str]:
        """Return new variables, atoms and a term that say a role; `ending` replaces that term."""
        parameters: list[Parameter] = []
        atoms: list[Formula] = []
        terms: dict[Role, str] = {}
        used = {*self._taken, *taken}

        def fresh(type_name: str) -> str:
            name = next(n for n in _numbered(f"?{type_name}") if n not in used)
            used.add(name)
            parameters.append(Parameter(name, type_name))
            return name

        def term_of(part: Role) -> str:
            if not part.variable and part not in terms:
                signature = self.language.vocabulary.predicates[part.predicate]
                args = [term_of(g) if isinstance(g, Role) else g for g in part.inputs]
                if part is role and ending:
                    args[part.output] = ending
                filled = [arg or fresh(p.type) for arg, p in zip(args, signature, strict=True)]
                atoms.append(Atom(part.predicate, tuple(filled)))
                terms[part] = filled[part.output]
            return part.variable or terms[part]

        return parameters, atoms, term_of(role)


def breadth(role: Role | None) -> float:
    """Return a tie-breaker, far below any weight, that grows with how many objects a role holds."""
    if role is None or role.variable:
        return 0.0
    sources = [given for given in role.inputs if isinstance(given, Role)]
    inherited = sum(map(breadth, sources))
    if not sources or any(source.hops == role.hops for source in sources[:1]):
        return inherited
    if len(role.inputs) == 2:
        return inherited + 0.002
    return inherited + 0.001 * (role.inputs.count(None) > 1)


def variables_in(case: Case) -> set[str]:
    terms = (term for node in walk(case.nodes) for term in getattr(node, "args", ()))
    return {*filter(is_variable, terms), *(parameter.name for parameter in case.parameters)}


def _numbered(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem}{number}" for number in count(2))


def _binds_pointer(node: object, pointer: str) -> bool:
    return isinstance(node, Atom) and node.predicate == pointer and is_variable(node.args[0])


def _key(atom: Atom, output: int, keys: Mapping[str, Hashable]) -> tuple[Hashable, ...]:
    others = (None if i == output else keys.get(term, term) for i, term in enumerate(atom.args))
    return atom.predicate, output, tuple(others)


def _parameter_keys(case: Case) -> dict[str, Hashable]:
    keys: dict[str, Hashable] = {}
    own = {parameter.name for parameter in case.parameters}
    for atom in case.conditions:
        if isinstance(atom, Atom) and atom.predicate != "=":
            unkeyed = [i for i, term in enumerate(atom.args) if term in own and term not in keys]
            if len(unkeyed) == 1:
                keys[atom.args[unkeyed[0]]] = _key(atom, unkeyed[0], keys)
    return keys


def _tested_roles(case: Case) -> Iterator[tuple[tuple[Hashable, ...], str]]:
    """Yield each role that the case requires to hold some named object, with that object."""
    keys = _parameter_keys(case)
    for atom in case.conditions:
        if isinstance(atom, Atom) and atom.args and not is_variable(atom.args[-1]):
            yield _key(atom, len(atom.args) - 1, keys), atom.args[-1]


def _is_symmetric(rows: Iterable[tuple[str, ...]]) -> bool:
    pairs = {(row[0], row[-1]) for row in rows}
    return bool(pairs) and all((last, first) in pairs for first, last in pairs)


def _is_single_valued(rows: Collection[tuple[str, ...]]) -> bool:
    return 0 < len(rows) == len({row[:-1] for row in rows})
