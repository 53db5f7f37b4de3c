"""A task's transitions as instructions, and the slower path for those written in Python."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import SupportsFloat

from planmend.errors import InputError
from planmend.mechanics import interpreter as op
from planmend.mechanics import slots as s
from planmend.mechanics.expressions import Compiler, as_table
from planmend.mechanics.layout import Layout, blaming
from planmend.mechanics.parts import Part, Transition

_LIMITS = {op.STORE: "", op.STORE_POSITIVE: " above 0", op.STORE_NON_NEGATIVE: " of at least 0"}


class World:
    """What a transition in Python gets: `world["cart.mass"]` reads and sets by name."""

    def __init__(self, row: s.Floats, layout: Layout, scope: str) -> None:
        self._row, self._layout, self._scope = row, layout, scope

    def __getitem__(self, name: str) -> float:
        return float(self._row[self._layout.readable(name, self._scope)])

    def __setitem__(self, name: str, value: float) -> None:
        if not isinstance(value, SupportsFloat):
            raise InputError(f"{name} must be a number, not {value!r:.60}")
        for slot, store in self._layout.writable(name, self._scope):
            is_low = value <= 0 if store == op.STORE_POSITIVE else value < 0 and store != op.STORE
            if is_low or not isfinite(value):
                raise InputError(f"{name} must stay a finite number{_LIMITS[store]}, not {value:g}")
            self._row[slot] = value

    def random(self) -> float:
        """Draw from the episode's seeded stream, as `random()` does in an expression."""
        return op.draw(self._row)


@dataclass(frozen=True)
class _Span:
    """One transition's instructions: its guard from `start`, its body from `body`."""

    scope: str
    transition: Transition
    start: int
    body: int
    end: int
    guard: int | None


class Program:
    def __init__(self, placed: Sequence[tuple[str, Part]], layout: Layout) -> None:
        self._layout = layout
        compiler = Compiler(layout)
        self._spans = [
            self._compile(compiler, scope, part)
            for scope, part in placed
            if isinstance(part, Transition)
        ]
        self.code = as_table(compiler.code, 4)
        rules = (
            rule for span in self._spans for rule in (span.transition.do, span.transition.when)
        )
        self.has_python = any(map(callable, rules))
        self.may_draw = self.has_python or bool((self.code[:, 0] == op.RANDOM).any())

    def _compile(self, compiler: Compiler, scope: str, transition: Transition) -> _Span:
        code, start, guard = compiler.code, len(compiler.code), None
        skips = []
        with blaming(transition, scope):
            if transition.name or not transition.enabled:
                skips.append([op.SKIP_UNLESS, 0, self._switch(scope, transition), 0])
                code.append(skips[-1])
            if isinstance(transition.when, str):
                guard = compiler.value(transition.when, scope)
                skips.append([op.SKIP_UNLESS, 0, guard, 0])
                code.append(skips[-1])
            body = len(code)
            for text in () if callable(transition.do) else transition.do:
                compiler.assignments(text, scope)
        for skip in skips:
            skip[1] = len(code)
        return _Span(scope, transition, start, body, len(code), guard)

    def _switch(self, scope: str, transition: Transition) -> int:
        if transition.name:
            return self._layout.places[scope + transition.name]
        return self._layout.constant(0.0)

    def flows(self) -> Iterator[tuple[set[int], set[int]]]:
        """Yield the slots that each compiled transition reads, and those that it sets."""
        named = set(self._layout.slots.values())
        for span in self._spans:
            lines = self.code[span.start : span.end].tolist()
            written = {line[1] for line in lines if line[0] in _LIMITS}
            yield named.intersection(slot for line in lines for slot in line[2:]), written

    def run_slowly(self, row: s.Floats) -> None:
        """Run every transition once, in order."""
        for span in self._spans:
            rule, world = span.transition, World(row, self._layout, span.scope)
            if (rule.name or not rule.enabled) and not row[self._switch(span.scope, rule)]:
                continue
            op.interpret(row, self.code, span.start, span.body)
            if span.guard is not None and not row[span.guard]:
                continue
            with blaming(rule, span.scope):
                if callable(rule.when) and not rule.when(world):
                    continue
                if callable(rule.do):
                    rule.do(world, float(row[s.DT]))
            op.interpret(row, self.code, span.body, span.end)
            if row[s.ENDING] != s.ONGOING:
                return

    def fault(self, row: s.Floats) -> InputError:
        """Say which transition broke a world, and how."""
        line = int(row[s.CULPRIT])
        store, slot, source, _ = self.code[line].tolist()
        span = next(span for span in self._spans if span.start <= line < span.end)
        name = next(name for name, at in self._layout.slots.items() if at == slot)
        return span.transition.error(
            f"{name} must stay a finite number{_LIMITS[store]}, "
            f"not {row[source]:g} (at {row[s.TIME]:g} s)"
        )
