"""What a refinement may do on the way to a step, and which items that turns on."""

from planmend.domains import rules, traits
from planmend.domains.world import World


class Means:
    def __init__(self, world: World) -> None:
        parts = [part for rule in world.rules for part in (*rule.conditions, *rule.effects)]
        parts += world.goal
        tests = [part.items for part in parts if isinstance(part, rules.SelectedIs)]
        reads_hand = any(rules.Hand.SELECTED in vars(part).values() for part in parts)
        self.tools = {i for i in world.items if reads_hand or any(i in test for test in tests)}
        """The items whose being selected makes a difference."""

        areas = [part for part in parts if isinstance(part, rules.Collect)]
        self.swept = {item for item in world.items if any(item in own.items for own in areas)}
        """The blocks that may be collected in passing."""

        acts = [rule for rule in world.rules if traits.wanders(rule) or traits.rearranges(rule)]
        self.chores = acts + [rule for rule in world.rules if self.tools and traits.selects(rule)]
        self.free_chores = list(filter(traits.is_free, self.chores))

        # A rule that fails for the lack of an item stands in the way of its action's other rules.
        rivals = [r for own in world.actions.values() if set(own) & set(acts) for r in own]
        self.carried = {
            part.counter: part.amount
            for rule in (*rivals, *acts)
            for part in rule.conditions
            if isinstance(part, rules.AtLeast) and isinstance(part.counter, str)
        }
        """The items that chores call for, such as a key or a block to put down, and how many."""

        self.in_reach = list(dict.fromkeys(p.cell for p in parts if isinstance(p, rules.SetCell)))
