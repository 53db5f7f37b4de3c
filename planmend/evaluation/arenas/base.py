"""The boundary between a world and an agent. Only the prior, percepts and actions cross it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from planmend.agents import AGENTS, AgentKind
from planmend.percept import Percept

if TYPE_CHECKING:
    from PIL.Image import Image


class Arena(ABC):
    """One world and its novelties, which can be switched on and off at any step."""

    name: str
    novelties: Sequence[str]
    """For people to read. They never reach an agent."""
    agents: Mapping[str, AgentKind] = AGENTS
    """The built-in agents that can play here."""

    @abstractmethod
    def prior(self) -> Any:
        """Return what an agent is told once: a model of the unchanged world."""

    @abstractmethod
    def truth(self) -> Any:
        """Return the model of the rules in force. It is for the oracle and for scoring only."""

    @abstractmethod
    def switch(self, novel: bool) -> None:
        """Put the novelties in force, or lift them. A running episode keeps its state."""

    @abstractmethod
    def reset(self, seed: int) -> Percept: ...

    @abstractmethod
    def step(self, action: Any) -> Percept:
        """Take an agent's action. One that the world does not accept is an `InputError`."""

    @abstractmethod
    def exposed(self) -> bool:
        """Whether the unchanged world could not have produced the last percept."""

    @abstractmethod
    def scene(self) -> Any:
        """Return what `draw` needs of this moment. It is taken at every step, so it is cheap."""

    @abstractmethod
    def draw(self, scene: Any, title: str = "", note: str = "") -> "Image": ...

    def measures(self) -> dict[str, float]:
        """Return the family's own figures for the episode so far, such as time and energy."""
        return {}
