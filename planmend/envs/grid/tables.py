"""Compiles a world's rules to the arrays that the kernel reads."""

from collections.abc import Sequence

import numpy as np

from planmend.domains import rules as r
from planmend.domains.cells import FACINGS, Place, heading
from planmend.domains.world import World
from planmend.envs.grid import kernel as k

_MOST_INGREDIENTS_TOLD = 10


def membership(sets: Sequence[r.ItemSet], items: Sequence[str]) -> k.Flags:
    rows = [[item in members for item in items] for members in sets]
    return np.array(rows, np.bool_).reshape(len(sets), len(items))


class RuleTables:
    def __init__(self, world: World, max_steps: int, action_slots: int) -> None:
        self._world = world
        self._counters: dict[object, int] = {
            name: index
            for index, name in enumerate((*world.items, *map(r.Variable, world.variables)))
        }
        self._rules: list[list[int]] = []
        self._numbers: list[tuple[float, float, float]] = []
        self._clauses: list[list[int]] = []
        self._offsets: list[list[tuple[int, ...]]] = [[] for _ in FACINGS]
        self._sets: dict[r.ItemSet, int] = {}
        self.messages = [""]

        payoff = world.payoff
        # In the other modes the rules pay nothing, and `nearness` pays what is due.
        self._pays = not (payoff.explore or payoff.detailed)
        self._add_rule(r.Rule(world.goal, reward=payoff.goal))
        starts = {name: self._add_action(rules) for name, rules in world.actions.items()}
        first_rules = [starts[world.remap.get(name, name)] for name in world.actions]
        unused = self._add_action([r.Rule(succeeds=False, message=r.Message("Unused action"))])
        first_rules += [unused] * (action_slots - len(first_rules))
        after_start = self._add_action(world.after_rules)
        header = [
            after_start,
            len(self._rules),
            max_steps,
            payoff.sparse and self._pays,
            *first_rules,
        ]
        self.arguments = (
            np.array(header, np.int32),
            np.array(self._rules, np.int32),
            np.array(self._numbers, np.float64),
            np.array(self._clauses, np.int32),
            np.array(self._offsets, np.int32).reshape(len(FACINGS), -1, 4),
            membership(list(self._sets), world.items),
            np.zeros(len(self._clauses), np.int32),
            float(payoff.step) if self._pays else 0.0,
        )
        """What `kernel.step` takes after the state."""

    def _add_action(self, rules: Sequence[r.Rule]) -> int:
        """Add rules that the kernel tries in a row, and return where they start."""
        needs: list[r.AtLeast] = []
        if any(rule.message.subject == "missing" for rule in rules):
            success = next((rule for rule in rules if rule.succeeds), r.Rule())
            needs = [
                c
                for c in success.conditions
                if isinstance(c, r.AtLeast) and isinstance(c.counter, str) and not c.negated
            ][:_MOST_INGREDIENTS_TOLD]
        recipe = self._add_rule(r.Rule(tuple(needs)))
        for rule in rules:
            self._add_rule(rule, recipe, needs)
        return recipe + 1

    def _add_rule(self, rule: r.Rule, recipe: int = 0, needs: Sequence[r.AtLeast] = ()) -> int:
        bounds = [len(self._clauses)]
        for parts in (rule.conditions, rule.reward_conditions, rule.effects):
            self._clauses += map(self._clause, parts)
            bounds.append(len(self._clauses))
        flags = [rule.succeeds, rule.fatal, rule.reward is not None]
        self._rules.append([*bounds, *flags, *self._add_message(rule.message, needs), recipe])
        self._numbers.append(((self._pays and rule.reward) or 0.0, rule.cost, rule.chance))
        return len(self._rules) - 1

    def _add_message(self, message: r.Message, needs: Sequence[r.AtLeast]) -> tuple[int, int]:
        """List every form that a message can take; return where they start, and what picks one."""
        if not message.text:
            return 0, k.NOTHING
        if message.subject is None:
            subject, fillers = k.NOTHING, ["{}"]
        elif message.subject == "missing":
            told = [f"{need.amount} {need.counter}" for need in needs]
            subsets = range(2 ** len(told))
            fillers = [
                ", ".join(t for i, t in enumerate(told) if bits >> i & 1) for bits in subsets
            ]
            subject = k.SHORTFALL
        else:
            subject, fillers = self._operand(message.subject), ["nothing", *self._world.items]
        self.messages += [message.text.replace("{}", filler) for filler in fillers]
        return len(self.messages) - len(fillers), subject

    def _clause(self, part: r.Condition | r.Effect) -> list[int]:
        negated = getattr(part, "negated", False)

        def row(
            kind: int,
            area: Sequence[Place] = (),
            items: r.ItemSet = r.ANYTHING,
            operand: r.Item | r.Variable | None = None,
            amount: int = 0,
        ) -> list[int]:
            members = self._sets.setdefault(items, len(self._sets))
            return [kind, negated, *self._cells(area), members, self._operand(operand), amount]

        match part:
            case r.CellIs(area, items):
                return row(k.CELL_IS, area, items)
            case r.AtLeast(counter, amount):
                return row(k.AT_LEAST, operand=counter, amount=amount)
            case r.SelectedIs(items):
                return row(k.SELECTED_IS, items=items)
            case r.FacingIs(direction):
                return row(k.FACING_IS, amount=FACINGS.index(direction))
            case r.Gain(counter, amount):
                return row(k.GAIN, operand=counter, amount=amount)
            case r.Assign(variable, value):
                return row(k.ASSIGN, operand=variable, amount=value)
            case r.SetCell(cell, item):
                return row(k.SET, [cell], operand=item)
            case r.Collect(place, items):
                return row(k.COLLECT, [place], items)
            case r.Move(cell):
                return row(k.MOVE, [cell])
            case r.Select(choice):
                return row(k.SELECT, operand=choice)
            case r.Turn(direction):
                # Two bits for each present facing give the next one.
                turned = (FACINGS.index(heading(direction, facing)) for facing in FACINGS)
                return row(k.TURN, amount=sum(new << 2 * old for old, new in enumerate(turned)))

    def _operand(self, operand: r.Item | r.Variable | None) -> int:
        if operand is None:
            return k.NOTHING
        if isinstance(operand, r.Hand):
            return k.IN_HAND
        if isinstance(operand, Place):
            return k.IN_CELL - self._cells([operand])[0]
        return self._counters[operand]

    def _cells(self, area: Sequence[Place]) -> tuple[int, int]:
        start = len(self._offsets[0])
        for facing, listed in zip(FACINGS, self._offsets, strict=True):
            listed += [(*cell, *p.anchor(facing)) for p in area for cell in p.offsets(facing)]
        return start, len(self._offsets[0])
