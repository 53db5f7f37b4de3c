"""Rewrites a case's effects so that it reproduces a transition."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

from planmend.detectors.edits import Edit, edit_of
from planmend.detectors.monitor import Transition, same_cost
from planmend.detectors.roles import Role, Roles
from planmend.planning.formulas import (
    Atom,
    Binding,
    Compare,
    Effect,
    Fluent,
    Formula,
    Parameter,
    SetAtom,
    Update,
    constants,
    plus,
    substitute,
)
from planmend.planning.matching import ground, holds
from planmend.planning.model import Case
from planmend.planning.prediction import Outcome, apply, settle
from planmend.planning.state import Change, State
from planmend.planning.writer import write, write_number

_MOST_READINGS = 12
_MOST_ROLES_AN_OBJECT = 3


@dataclass(frozen=True)
class Variant:
    case: Case
    edits: tuple[Edit, ...] = ()


def ground_effects(before: State, change: Change) -> list[Effect]:
    effects: list[Effect] = [SetAtom(Atom(a[0], a[1:]), False) for a in sorted(change.deleted)]
    effects += [SetAtom(Atom(atom[0], atom[1:])) for atom in sorted(change.added)]
    for key, value in sorted(change.values.items()):
        effects.append(Update(Fluent(key[0], key[1:]), value - before.values.get(key, 0)))
    return effects


def variants(
    case: Case, binding: Binding, transition: Transition, roles: Roles, after_rules: Sequence[Case]
) -> Iterator[Variant]:
    """Yield the ways to read the transition as this case with other effects, likeliest first."""
    before, observed = transition.before, transition.observed
    own = Outcome(apply(case.effects, before, binding), observed.succeeded, observed.cost)
    predicted = next(settle(after_rules, own))
    residue = ground_effects(predicted.state, predicted.state.change_to(observed.state))
    effects, extra, edits = _adjusted(case.effects, binding, residue)
    if not same_cost(case.cost, observed.cost):
        costs = f"cost {write_number(case.cost)} -> {write_number(observed.cost)}"
        edits.append(Edit("change number", costs))
    fatal = observed.died and not predicted.died
    if fatal != case.fatal:
        edits.append(Edit("add effect" if fatal else "drop effect", "death"))
    if observed.succeeded != case.succeeds:
        edits.append(Edit("add effect" if case.succeeds else "drop effect", "failure"))
    adjusted = replace(
        case, effects=tuple(effects), cost=observed.cost, fatal=fatal, succeeds=observed.succeeded
    )
    objects = constants(extra)
    members = roles.members(before, binding) if objects else {}
    choices = [_namings(name, roles, members) for name in objects]
    for reading in islice(product(*choices), _MOST_READINGS):
        lifted, added = _lifted(adjusted, extra, dict(zip(objects, reading, strict=True)), roles)
        needs = _needs([*effects, *added], case, before, binding)
        yield Variant(
            replace(lifted, conditions=(*lifted.conditions, *needs)),
            (
                *edits,
                *(edit_of("add effect", [effect]) for effect in added),
                *(edit_of("add precondition", [need], size=0) for need in needs),
            ),
        )


def _adjusted(
    effects: Sequence[Effect], binding: Binding, residue: list[Effect]
) -> tuple[list[Effect], list[Effect], list[Edit]]:
    """Drop or renumber the effects that the residue corrects; return it without those parts."""
    kept: list[Effect] = []
    edits: list[Edit] = []
    for effect in effects:
        correction = next((part for part in residue if _corrects(part, effect, binding)), None)
        if correction is None:
            kept.append(effect)
            continue
        residue = [part for part in residue if part is not correction]
        if isinstance(effect, Update) and isinstance(correction, Update):
            changed = replace(effect, amount=plus(effect.amount, correction.amount))
            if changed.amount or changed.assigns:
                kept.append(changed)
                edits.append(Edit("change number", f"{write(effect)} -> {write(changed)}"))
                continue
        edits.append(edit_of("drop effect", [effect]))
    return kept, residue, edits


def _corrects(part: Effect, effect: Effect, binding: Binding) -> bool:
    match part, effect:
        case Update(fluent), Update(own):
            return ground(fluent, {}) == ground(own, binding)
        case SetAtom(atom, true), SetAtom(own_atom, own_true):
            return true != own_true and ground(atom, {}) == ground(own_atom, binding)
    return False


def _namings(name: str, roles: Roles, members: dict[Role, set[str]]) -> list[Role | str]:
    """Return the ways to refer to an object: as a parameter, by name, or by a role."""
    picking = [role for role, found in members.items() if found == {name} and _is_single(role)]
    own: list[Role | str] = [role for role in picking if role.variable]
    named = [name] if name in roles.language.vocabulary.constants else []
    others = [role for role in picking if not role.variable]
    return [*own, *named, *others[: 1 if own or named else _MOST_ROLES_AN_OBJECT]]


def _is_single(role: Role) -> bool:
    """Whether no argument on the role's path is left open."""
    sources = (given for given in role.inputs if isinstance(given, Role))
    return role.inputs.count(None) <= 1 and all(map(_is_single, sources))


def _lifted(
    case: Case, extra: Sequence[Effect], reading: dict[str, Role | str], roles: Roles
) -> tuple[Case, list[Effect]]:
    parameters: list[Parameter] = []
    conditions: list[Formula] = []
    terms = {}
    for name, naming in reading.items():
        if isinstance(naming, Role):
            new, atoms, terms[name] = roles.spell(naming, taken=(p.name for p in parameters))
            parameters += new
            conditions += atoms
    added = [substitute(effect, terms) for effect in extra]
    lifted = replace(
        case,
        parameters=(*case.parameters, *parameters),
        conditions=(*case.conditions, *conditions),
        effects=(*case.effects, *added),
    )
    return lifted, added


def _needs(effects: Sequence[Effect], case: Case, before: State, binding: Binding) -> list[Formula]:
    """Return the conditions that new effects suggest: what is used up must be there."""
    needs: list[Formula] = []
    for effect in effects:
        if effect in case.effects:
            continue
        if isinstance(effect, SetAtom) and not effect.true:
            needs.append(effect.atom)
        elif isinstance(effect, Update) and not effect.assigns:
            if not isinstance(effect.amount, float | int) or effect.amount >= 0:
                continue
            enough = Compare(effect.fluent, ">=", -effect.amount)
            needs += [enough] if holds(enough, before, binding) else []
    return [need for need in needs if need not in case.conditions]
