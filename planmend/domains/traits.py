"""What kind of thing a rule does, read off its conditions and effects."""

from planmend.domains import rules
from planmend.domains.cells import Place
from planmend.domains.rules import CellIs, Condition, Rule, Variable

FRONT = Place(("front",))


def moves(rule: Rule) -> bool:
    return any(isinstance(effect, rules.Move) for effect in rule.effects)


def wanders(rule: Rule) -> bool:
    """Whether the agent ends up facing another cell."""
    return any(isinstance(effect, rules.Move | rules.Turn) for effect in rule.effects)


def rearranges(rule: Rule) -> bool:
    return any(isinstance(effect, rules.SetCell | rules.Collect) for effect in rule.effects)


def selects(rule: Rule) -> bool:
    return any(isinstance(effect, rules.Select) for effect in rule.effects)


def is_free(rule: Rule) -> bool:
    """Whether the rule spends no item and changes no variable."""
    return not any(
        isinstance(effect, rules.Assign)
        or (
            isinstance(effect, rules.Gain)
            and (effect.amount < 0 or isinstance(effect.counter, Variable))
        )
        for effect in rule.effects
    )


def is_spatial(condition: Condition) -> bool:
    """Whether the condition depends on the agent's pose."""
    if isinstance(condition, rules.AtLeast):
        return isinstance(condition.counter, Place)
    return isinstance(condition, CellIs | rules.FacingIs)


def admits(rule: Rule, cell: Place, item: str) -> bool:
    """Whether the rule's own tests of one cell let it hold this item."""
    tests = [part for part in rule.conditions if isinstance(part, CellIs) and part.cell == cell]
    return all((item in test.items) != test.negated for test in tests)
