"""Attribute novelties: a known action has other conditions, effects or numbers."""

from dataclasses import replace

from planmend.planning.formulas import (
    Atom,
    Chance,
    Compare,
    Exists,
    ForEach,
    Formula,
    Not,
    Parameter,
    SetAtom,
    minus,
    negate,
)
from planmend.planning.mutation.draft import Draft, Kind, times
from planmend.planning.mutation.survey import Use
from planmend.planning.writer import write


def changed_yield(draft: Draft) -> str:
    use = draft.one_use(lambda use: draft.updates(use, 1))
    old = draft.dice.pick(draft.updates(use, 1))
    new = replace(old, amount=draft.other_amount(old.amount))
    draft.edit(use, drop=[old], does=[new])
    return f"{use.name} does {write(new)}, not {write(old)}"


def changed_amount(draft: Draft) -> str:
    use = draft.one_use(lambda use: draft.updates(use, -1))
    old = draft.dice.pick(draft.updates(use, -1))
    new = replace(old, amount=draft.other_amount(old.amount))
    guard = Compare(old.fluent, ">=", minus(old.amount))
    guards = [replace(guard, right=minus(new.amount))] * (guard in use.operator.conditions)
    draft.edit(use, drop=[old, guard], needs=guards, does=[new])
    return f"{use.name} {'needs and ' * len(guards)}does {write(new)}, not {write(old)}"


def threshold(draft: Draft) -> str:
    def comparisons(use: Use) -> list[Compare]:
        return [test for test in use.operator.conditions if isinstance(test, Compare)]

    use = draft.one_use(comparisons)
    old = draft.dice.pick(comparisons(use))
    new = replace(old, right=draft.other_amount(old.right))
    draft.edit(use, drop=[old], needs=[new])
    return f"{use.name} needs {write(new)}, not {write(old)}"


def changed_cost(draft: Draft) -> str:
    use = draft.one_use(draft.prices)
    old = draft.dice.pick(draft.prices(use))
    amount = draft.dice.pick((times(old.amount, 3), draft.other_amount(old.amount)))
    draft.edit(use, drop=[old], does=[replace(old, amount=amount)])
    return f"{use.name} costs {write(amount)}, not {write(old.amount)}"


def precondition(draft: Draft) -> str:
    use = draft.one_use()
    if draft.dice.chance(0.3):
        return _require(draft, use, negate(draft.circumstance(use)))
    return _require(
        draft, use, draft.dice.pick(a for a in draft.survey.atoms(use) if not use.holds(a))
    )


def negative_precondition(draft: Draft) -> str:
    use = draft.one_use()
    true = (atom for atom in draft.survey.atoms(use) if use.holds(atom))
    atom = draft.dice.pick(atom for atom in true if atom not in use.operator.conditions)
    return _require(draft, use, Not(atom))


def related_precondition(draft: Draft) -> str:
    """A condition on an object that is no parameter, but is related to one."""
    use = draft.one_use()
    other, link, atoms = _relative(draft, use)
    quality = draft.dice.pick(atom for atom in atoms if atom.predicate != link.predicate)
    some = Exists((other,), (link, quality))
    return _require(draft, use, Not(some) if use.holds(some) else some)


def dropped_precondition(draft: Draft) -> str:
    use = draft.one_use(draft.droppable)
    dropped = draft.dice.pick(draft.droppable(use))
    draft.edit(use, drop=[dropped])
    return f"{use.name} no longer needs {write(dropped)}"


def dropped_effect(draft: Draft) -> str:
    use = draft.one_use(lambda use: len(draft.deeds(use)) > 1)
    dropped = draft.dice.pick(draft.deeds(use))
    draft.edit(use, drop=[dropped])
    return f"{use.name} no longer does {write(dropped)}"


def side_effect(draft: Draft) -> str:
    use = draft.one_use()
    effect = draft.side_effect(use)
    draft.edit(use, does=[effect])
    return f"{use.name} also does {write(effect)}"


def split_outcome(draft: Draft) -> str:
    use = draft.one_use(draft.deeds)
    condition = draft.circumstance(use)
    if draft.dice.chance():
        effect = ForEach((), (condition,), (draft.side_effect(use),))
        draft.edit(use, does=[effect])
        return f"{use.name} also does {write(effect)}"
    old = draft.dice.pick(e for e in draft.deeds(use) if not isinstance(e, ForEach | Chance))
    draft.edit(use, drop=[old], does=[ForEach((), (negate(condition),), (old,))])
    return f"{use.name} does {write(old)} only when {write(negate(condition))}"


def spreading_effect(draft: Draft) -> str:
    """An effect on every object that is related to a parameter."""
    use = draft.one_use()
    other, link, atoms = _relative(draft, use)
    flips = (SetAtom(atom, not use.holds(Exists((other,), (link, atom)))) for atom in atoms)
    flip = draft.dice.pick(flip for flip in flips if draft.survey.can_set(flip.atom, flip.true))
    effect = ForEach((other,), (link,), (flip,))
    draft.edit(use, does=[effect])
    return f"{use.name} also does {write(effect)}"


def failure_rate(draft: Draft) -> str:
    def is_certain(use: Use) -> bool:
        return draft.deeds(use) != [] and not any(isinstance(e, Chance) for e in draft.deeds(use))

    use, works = draft.one_use(is_certain), draft.dice.pick((0.8, 0.7, 0.5))
    deeds = draft.deeds(use)
    draft.edit(use, drop=deeds, does=[Chance((works,), (tuple(deeds),))])
    return f"{use.name} does nothing {1 - works:.0%} of the time"


def _require(draft: Draft, use: Use, condition: Formula) -> str:
    draft.edit(use, needs=[condition])
    return f"{use.name} also needs {write(condition)}"


def _relative(draft: Draft, use: Use) -> tuple[Parameter, Atom, list[Atom]]:
    """Draw a variable, an atom that links it to a parameter, and the atoms that are about it."""
    arguments = set(use.binding.values())
    related = (fact[1:] for fact in use.before.atoms if not arguments.isdisjoint(fact[1:]))
    name = draft.dice.pick(sorted({name for row in related for name in row} - arguments))
    other = draft.variable(use, use.before.objects[name])
    bound = replace(use, binding={**use.binding, other.name: name})
    atoms = [a for a in draft.survey.atoms(use, {other.name: name}) if other.name in a.args]
    links = (atom for atom in atoms if bound.holds(atom) and use.binding.keys() & set(atom.args))
    return other, draft.dice.pick(links), atoms


KINDS: dict[str, Kind] = {
    "yield": changed_yield,
    "amount": changed_amount,
    "threshold": threshold,
    "cost": changed_cost,
    "precondition": precondition,
    "negative-precondition": negative_precondition,
    "related-precondition": related_precondition,
    "dropped-precondition": dropped_precondition,
    "dropped-effect": dropped_effect,
    "side-effect": side_effect,
    "split-outcome": split_outcome,
    "spreading-effect": spreading_effect,
    "failure-rate": failure_rate,
}
