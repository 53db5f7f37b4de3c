"""Prunes a task's ground rules and packs what is left into tables."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property, partial
from math import inf
from time import perf_counter

import numpy as np

from planmend.planning.ground import stepping as st
from planmend.planning.ground.instances import Instances
from planmend.planning.ground.joins import Column, is_among
from planmend.planning.ground.numbers import code_arrays
from planmend.planning.ground.pruning import live_rules, starts_of
from planmend.planning.ground.schemas import Flattener, Kind
from planmend.planning.plans import Step
from planmend.planning.state import Fact
from planmend.planning.task import TOTAL_TIME, Task

_SPARSEST_TABLE = 8
"""Up to this many possible keys for each literal, a table is quicker than sorting."""


def ground(task: Task, *, for_search: bool = False, deadline: float = inf) -> "GroundTask":
    """With `for_search`, whatever cannot bear on the goal or on a plan's cost is left out.

    It raises TimeoutError between two stages once `time.perf_counter()` is past the deadline.
    """
    return GroundTask(task, for_search, deadline)


class GroundTask:
    tables: st.Tables
    bits: st.Bits
    values: st.Floats
    """With `bits`, the initial state."""
    fact_count: int
    action_count: int
    goal_count: int
    fluents: list[Fact]
    """What each of `values` is. The others never change, or only the metric reads them."""
    has_true_costs: bool
    """False if the metric is not linear or starts undefined, and each step then costs 1."""

    def __init__(self, task: Task, for_search: bool, deadline: float) -> None:
        self.task = task
        self._instances = instances = Instances(Flattener(task).schemas, task.init)
        self._kinds = instances.per_rule(lambda schema: schema.kind)
        self._parents = instances.parents()
        self._updates = instances.updates()
        self._rules, self._roles, keys = instances.literals()
        self._keys, self._facts = _numbered(keys)
        self._initial = is_among(self._keys, instances.initial_keys())
        narrow = partial(self._drop_the_irrelevant, for_search)
        for stage in (self._drop_the_impossible, self._price, narrow, self._pack):
            if perf_counter() > deadline:
                raise TimeoutError
            stage()

    def step(self, action: int) -> Step:
        instances, rule = self._instances, int(self._origins[action])
        block = instances.blocks[bisect_right(instances.blocks, rule, key=lambda b: b.start) - 1]
        visible = self.task.domain.operators[block.schema.name].parameters
        objects = (block.table.columns[p.name][rule - block.start] for p in visible)
        return Step(block.schema.name, tuple(instances.joiner.names[i] for i in objects))

    def steps(self) -> Iterable[tuple[str, slice, dict[str, Column]]]:
        """Do `step` in bulk: yield an operator, its rules, and their objects' places."""
        origins = self._origins[: self.action_count]
        for block in self._instances.blocks:
            first, end = origins.searchsorted([block.start, block.start + block.table.size])
            if first < end:
                rows, name = origins[first:end] - block.start, block.schema.name
                visible = self.task.domain.operators[name].parameters
                columns = {p.name: block.table.columns[p.name][rows] for p in visible}
                yield name, slice(first, end), columns

    @cached_property
    def facts(self) -> list[Fact | None]:
        """What each bit stands for; None for a comparison. Atoms with no bit never change."""
        return self._instances.facts(self._keys)

    def arguments(self) -> Iterable[tuple[str, slice, Column]]:
        """Yield each predicate, its range of bits, and their objects by place in the task."""
        return self._instances.arguments(self._keys)

    def _keep_literals(self, kept: st.Flags) -> None:
        self._rules, self._roles, self._facts = (
            self._rules[kept],
            self._roles[kept],
            self._facts[kept],
        )

    def _drop_the_impossible(self) -> None:
        is_comparison = self._instances.comparisons_of(self._keys) >= 0
        is_axiom = self._kinds == Kind.AXIOM
        self._live, reached, always = live_rules(
            self._rules, self._roles, self._facts, self._parents, is_axiom,
            self._initial | is_comparison, self._initial,
        )  # fmt: skip
        self._varies = reached & ~always
        self._keep_literals(self._live[self._rules] & self._varies[self._facts])
        self._updates = self._updates[self._live[self._updates[:, 0]]]
        # A conditional effect with no condition left is part of its action.
        is_conditional = np.zeros(len(self._live), np.bool_)
        is_conditional[self._rules[self._roles <= st.REFUSES]] = True
        owners = np.where(is_conditional, np.arange(len(self._live)), self._parents)
        self._live &= is_conditional | (self._kinds != Kind.EFFECT)
        self._rules, self._updates[:, 0] = owners[self._rules], owners[self._updates[:, 0]]

    def _price(self) -> None:
        numbers, task = self._instances.numbers, self.task
        weights = None if task.metric is None else numbers.linear(task.metric)
        if any(k not in task.init.values and k != (TOTAL_TIME.function,) for k in weights or ()):
            weights = None
        self.has_true_costs = task.metric is None or weights is not None
        sign = -1 if task.maximizes else 1
        per_step = 1.0 if weights is None else sign * weights.get((TOTAL_TIME.function,), 0.0)
        by_fluent = np.array([sign * (weights or {}).get(key, 0.0) for key in numbers.fluents])
        is_fixed = np.array(
            [c[0][0] == st.PUSH_NUMBER and len(c) == 1 for c in numbers.expressions], np.bool_
        )
        amounts = np.array([code[0][1] for code in numbers.expressions])
        rules, fluents, expressions, assigns = self._updates.T
        self._is_plain = is_fixed[expressions] & (assigns == 0) & ~np.isnan(amounts[expressions])
        self._weights = by_fluent[fluents]
        fixed_costs = np.where(self._is_plain, self._weights * amounts[expressions], 0)
        self._costs = np.bincount(rules, fixed_costs, len(self._live)) + per_step * (
            self._kinds == Kind.ACTION
        )
        self._weights[self._is_plain] = 0

    def _drop_the_irrelevant(self, for_search: bool) -> None:
        """Keep the facts and fluents that something reads, and the actions that change them."""
        numbers = self._instances.numbers
        may_pay = (self._costs < 0).any() or self._weights.any()
        while True:
            is_read = np.zeros(len(self._keys), np.bool_)
            is_read[self._facts[self._roles <= st.REFUSES]] = True
            if not for_search:
                is_read = self._varies
            self._is_tracked = self._tracked_fluents(is_read, for_search)
            self._keep_literals(is_read[self._facts])
            is_effective = self._is_tracked[self._updates[:, 1]]
            matters = (self._kinds == Kind.GOAL) | (self._costs != 0) & (self._kinds == Kind.EFFECT)
            matters[self._rules[self._roles > st.REFUSES]] = True
            matters[self._updates[is_effective | ~self._is_plain, 0]] = True
            matters[self._parents[matters & self._live]] = True
            if not for_search or may_pay:
                matters |= self._kinds == Kind.ACTION
            if not (self._live & ~matters).any():
                break
            self._live &= matters
            self._keep_literals(self._live[self._rules])
            self._keep_updates(self._live[self._updates[:, 0]])
        self._keep_updates(is_effective | ~self._is_plain)
        self._is_kept = is_read
        self.fluents = [key for key, n in numbers.fluents.items() if self._is_tracked[n]]

    def _keep_updates(self, kept: st.Flags) -> None:
        self._updates, self._weights = self._updates[kept], self._weights[kept]
        self._is_plain = self._is_plain[kept]

    def _tracked_fluents(self, is_read: st.Flags, for_search: bool) -> st.Flags:
        numbers, values = self._instances.numbers, self.task.init.values
        if not for_search:
            return np.ones(len(numbers.fluents), np.bool_)
        # An undefined fluent makes its updates inapplicable, so it must be watched.
        tracked = np.array([key not in values for key in numbers.fluents], np.bool_)
        tracked[self._updates[self._updates[:, 3] == 1, 1]] = True
        comparisons, codes = list(numbers.comparisons), list(numbers.expressions)
        tested = self._instances.comparisons_of(self._keys[is_read & (self._keys < 0)]).tolist()
        used = {side for n in tested if n >= 0 for side in comparisons[n][::2]}
        for number in used.union(self._updates[~self._is_plain, 2].tolist()):
            tracked[[int(n) for opcode, n in codes[number] if opcode == st.PUSH_FLUENT]] = True
        return tracked

    def _pack(self) -> None:
        # Conditional effects are already last; they must also lie together, action by action.
        live = np.flatnonzero(self._live)
        is_effect = self._kinds[live] == Kind.EFFECT
        effects = live[is_effect][np.argsort(self._parents[live[is_effect]], kind="stable")]
        self._origins = np.concatenate([live[~is_effect], effects])
        count = len(self._origins)
        places = np.zeros(len(self._live), np.int64)
        places[self._origins] = np.arange(count)
        kinds = self._kinds[self._origins]
        self.action_count, self.goal_count = np.bincount(kinds, minlength=2)[:2].tolist()

        facts = (self._is_kept.cumsum() - 1)[self._facts]
        self._keys, initial = self._keys[self._is_kept], self._initial[self._is_kept]
        self.bits, self.fact_count = _packed(initial), len(initial)
        slots, facts = _sorted_literals(
            4 * places[self._rules] + self._roles, facts, self._rarity(initial)
        )
        starts = starts_of(slots, 4 * count)
        is_basic = self._keys >= 0
        is_basic[facts[(slots % 4 == st.ADDS) & (kinds == Kind.AXIOM)[slots // 4]]] = False

        fluents = np.where(self._is_tracked, self._is_tracked.cumsum() - 1, st.UNTRACKED)
        self.values = np.array(
            [self.task.init.values.get(key, np.nan) for key in self.fluents], np.float64
        )
        order = np.argsort(places[self._updates[:, 0]], kind="stable")
        updates = self._updates[order]
        updates[:, 1] = fluents[updates[:, 1]]
        code = code_arrays(self._instances.numbers.expressions, fluents)
        first_effect = count - len(effects)
        self.tables = st.Tables(
            _ints(starts), _ints(facts),
            _ints(starts_of(places[updates[:, 0]], count)), _ints(updates[:, 1:]),
            self._weights[order].astype(np.float64), self._costs[self._origins].astype(np.float64),
            _ints(first_effect + starts_of(places[self._parents[effects]], self.action_count)),
            *code, np.zeros(int(np.diff(code[0]).max(initial=0)) + 1),
            self._comparison_rows(), self._strata(kinds), _packed(is_basic),
            *self._triggers(starts, facts),
        )  # fmt: skip

    def _rarity(self, initial: st.Flags) -> Column:
        """Rank facts by how seldom their predicate holds, so that tests fail early."""
        shares = np.full(len(initial), 0.5)
        for _, own, objects in self.arguments():
            shares[own] = (np.count_nonzero(initial[own]) + 1) / (len(objects) + 1)
        return np.argsort(shares, kind="stable")

    def _comparison_rows(self) -> st.Ints:
        comparisons = list(self._instances.numbers.comparisons)
        numbers = self._instances.comparisons_of(self._keys[self._keys < 0]).tolist()
        return _ints([(fact, *comparisons[n]) for fact, n in enumerate(numbers)]).reshape(-1, 4)

    def _strata(self, kinds: Column) -> st.Ints:
        axioms = np.flatnonzero(kinds == Kind.AXIOM)
        if not len(axioms):
            return np.zeros((0, 3), np.int32)
        strata = self._instances.per_rule(lambda schema: schema.stratum)[self._origins[axioms]]
        schemas = [b.schema for b in self._instances.blocks if b.schema.kind is Kind.AXIOM]
        rows = []
        for stratum in np.unique(strata).tolist():
            own = [schema for schema in schemas if schema.stratum == stratum]
            read = {getattr(part, "predicate", "") for s in own for part, _ in s.literals}
            members = axioms[strata == stratum]
            rows.append((members[0], members[-1] + 1, any(s.name in read for s in own)))
        return _ints(rows)

    def _triggers(self, starts: Column, facts: Column) -> tuple[st.Bits, st.Ints, st.Ints]:
        count, unconditional = self.action_count + self.goal_count, 64 * len(self.bits)
        first, end = starts[0 : 4 * count : 4], starts[1 : 4 * count : 4]
        triggers = np.full(count, unconditional)
        triggers[end > first] = facts[first[end > first]]
        is_trigger = np.bincount(triggers, minlength=unconditional + 1) > 0
        listed = np.argsort(triggers, kind="stable")
        return (
            _packed(is_trigger[:-1]),
            _ints(starts_of(triggers, unconditional + 1)),
            _ints(listed),
        )


def _numbered(keys: Column) -> tuple[Column, Column]:
    """Return the distinct keys in order, and each key's place among them."""
    least = keys.min(initial=0)
    span = int(keys.max(initial=0)) - int(least) + 1
    if span > _SPARSEST_TABLE * len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.zeros(span, np.bool_)
    is_used[keys - least] = True
    used = np.flatnonzero(is_used)
    places = np.empty(span, np.int64)
    places[used] = np.arange(len(used))
    return used + least, places[keys - least]


def _sorted_literals(slots: Column, facts: Column, by_rarity: Column) -> tuple[Column, Column]:
    """Sort by rule, role and rarity, and drop repeats."""
    width = max(len(by_rarity), 1)
    ranks = np.empty(len(by_rarity), np.int64)
    ranks[by_rarity] = np.arange(len(by_rarity))
    keys = np.sort(slots * width + ranks[facts])
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return keys // width, by_rarity[keys % width]


def _packed(flags: st.Flags) -> st.Bits:
    padded = np.zeros(max(-(-len(flags) // 64), 1) * 64, np.bool_)
    padded[: len(flags)] = flags
    return np.packbits(padded, bitorder="little").view(np.uint64)


def _ints(values: object) -> st.Ints:
    return np.ascontiguousarray(values, np.int32)
