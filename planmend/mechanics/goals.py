"""What a task asks for. A goal that has been met stays met."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from graphlib import CycleError, TopologicalSorter

from planmend.errors import InputError, whole_number
from planmend.mechanics.checks import Checked


@dataclass(frozen=True)
class Goal(Checked):
    """Holds while `of` is strictly within `tolerance` of `target`. Either may name what moves."""

    name: str
    of: str
    target: float | str
    tolerance: float | str
    _: KW_ONLY
    needs: str | Sequence[str] = ()
    """Goals that must hold at the same instant."""
    after: str | Sequence[str] = ()
    """Goals that must have been met."""
    hold: float = 0.0
    """For how many seconds it must hold without a break."""
    opens: float = 0.0
    closes: float | None = None
    """It can hold only between these times."""
    avoid: bool = False
    """Whether meeting it fails the task."""

    def __post_init__(self) -> None:
        self._check_name()
        self._typed(str, "a name", "of")
        if not isinstance(self.target, str):
            self._numbers("target")
        if not isinstance(self.tolerance, str):
            self._numbers("tolerance", above=0)
        self._listed("needs", str)
        self._listed("after", str)
        self._numbers("hold", "opens", least=0)
        self._numbers("closes", optional=True, above=self.opens + self.hold)
        self._flags("avoid")


@dataclass(frozen=True)
class AtLeast(Checked):
    """Met once `count` of its goals are."""

    name: str
    count: int
    of: Sequence[str]

    def __post_init__(self) -> None:
        self._check_name()
        self._listed("of", str)
        self._store("of", tuple(dict.fromkeys(self.of)))
        if whole_number(f"{self.label}: count", self.count, 1) > len(self.of):
            raise self.error(f"count is {self.count}, but it has only {len(self.of)} goals")

    @property
    def label(self) -> str:
        return f"goal {self.name}"


def parts_of(goal: Goal | AtLeast) -> Sequence[str]:
    """Return the goals that serve this one, and so are not asked for in their own right."""
    return goal.needs if isinstance(goal, Goal) else goal.of


def sources_first(kind: str, sources: Mapping[str, Iterable[str]]) -> list[str]:
    """Order names so that each follows those it depends on, and otherwise keeps its place."""
    depths: dict[str, int] = {}
    try:
        for name in TopologicalSorter(sources).static_order():
            depths[name] = 1 + max((depths[source] for source in sources[name]), default=0)
    except CycleError as error:
        cycle = " -> ".join(reversed(error.args[1]))
        raise InputError(f"{kind} depend on each other in a cycle: {cycle}") from None
    return sorted(sources, key=depths.__getitem__)
