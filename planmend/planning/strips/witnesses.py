"""Says "there is none such" without a quantifier, where static relations bound the candidates.

"No neighbour of ?c burns" becomes "?a is the first neighbour of ?c and does not burn, and ?b is
the second and does not burn...". Being the first or the second is a new static predicate.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from planmend.planning.formulas import (
    FALSE,
    Atom,
    Formula,
    Parameter,
    all_of,
    any_of,
    free_variables,
    is_variable,
    negate,
    substitute,
)
from planmend.planning.matching import compile_query
from planmend.planning.state import Row
from planmend.planning.strips.draft import Draft

_MOST_CANDIDATES = 32


@dataclass(frozen=True)
class _Table:
    """The predicates for the first candidate, the second..., and for there being none."""

    ranks: Sequence[str]
    empty: str | None


class Witnesses:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._tables: dict[object, _Table] = {}

    def deny(self, literals: Sequence[Formula], outer: set[str], types: dict[str, str]) -> Formula:
        """Say that no values of the variables beyond `outer` satisfy all the literals.

        The variables that this brings in are added to `types`.
        """
        static = [
            part
            for part in literals
            if isinstance(part, Atom) and self._draft.is_static(part)
            if free_variables(part) - outer
        ]
        body = all_of(part for part in literals if part not in static)
        joined = list(dict.fromkeys(filter(is_variable, (t for a in static for t in a.args))))
        keys = [variable for variable in joined if variable in outer]
        sought = sorted(free_variables(body) - outer)
        if not static and not sought:
            return negate(body)
        variables = list(dict.fromkeys([*keys, *sought, *joined]))
        standard = {variable: f"?{index}" for index, variable in enumerate(variables)}
        question = (
            tuple(Parameter(standard[variable], types[variable]) for variable in variables),
            tuple(substitute(atom, standard) for atom in static),
            len(keys),
            len(sought),
        )
        if question not in self._tables:
            self._tables[question] = self._tabulate(*question)
        table = self._tables[question]
        none = Atom(table.empty, tuple(keys)) if table.empty else FALSE
        denials: list[Formula] = []
        for number, predicate in enumerate(table.ranks, 1):
            copy = {variable: f"{variable}_{number}" for variable in sought}
            types |= {new: types[old] for old, new in copy.items()}
            denials += [Atom(predicate, (*keys, *copy.values())), negate(substitute(body, copy))]
        return any_of([all_of(denials), none]) if denials else none

    def clash(self, listed: Atom, none: Atom) -> bool:
        """Whether one atom names a candidate where the other says that there is none."""
        return listed.args[: len(none.args)] == none.args and any(
            listed.predicate in table.ranks and none.predicate == table.empty
            for table in self._tables.values()
        )

    def _tabulate(
        self, parameters: tuple[Parameter, ...], static: tuple[Atom, ...], keys: int, sought: int
    ) -> _Table:
        draft = self._draft
        found: dict[Row, dict[Row, None]] = {}
        for binding in compile_query(parameters, static)(draft.state(), {}):
            row = tuple(binding[parameter.name] for parameter in parameters)
            found.setdefault(row[:keys], {})[row[keys : keys + sought]] = None
        width = max(map(len, found.values()), default=0)
        if width > _MOST_CANDIDATES:
            raise draft.refusal(f"a universal condition has more than {_MOST_CANDIDATES} instances")
        types = [parameter.type for parameter in parameters]
        stem = "-".join(dict.fromkeys(atom.predicate for atom in static)) or "objects"
        missing = [key for key in product(*map(draft.objects, types[:keys])) if key not in found]
        # One predicate for each rank keeps arities low. Short lists start over to fill the ranks.
        ranks = [
            draft.declare(
                f"{stem}-{rank + 1}",
                types[: keys + sought],
                [key + list(own)[rank % len(own)] for key, own in found.items()],
            )
            for rank in range(width)
        ]
        return _Table(
            ranks, draft.declare(f"no-{stem}", types[:keys], missing) if missing else None
        )
