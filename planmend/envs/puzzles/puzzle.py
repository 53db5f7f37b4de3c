"""A puzzle: a scene, its name, and how many balls may be added."""

from dataclasses import dataclass
from functools import cached_property

from planmend.rigid.scene import Scene
from planmend.rigid.simulator import Simulator

MOST_ATTEMPTS = 100


@dataclass(frozen=True)
class Puzzle:
    id: str
    """`TEMPLATE:NUMBER`."""
    scene: Scene
    balls: int = 1

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def template(self) -> str:
        return template_of(self.id)

    @property
    def about(self) -> str:
        green, other = (self.scene.bodies[number] for number in self.scene.goal)
        return f"Make the green {green.kind} touch the {other.color.word} {other.kind} for 3 s"

    @cached_property
    def solves_itself(self) -> bool:
        """Whether it is solved with no ball at all, under the usual physics."""
        return Simulator(self.scene).solves()


def template_of(task: str) -> str:
    return task.partition(":")[0]
