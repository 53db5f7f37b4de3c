"""The physical parameters, which novelties change, and the engine's settings, which are fixed."""

from dataclasses import dataclass
from typing import Final

from planmend.rigid.scene import Color

REVISION: Final = 1
"""Raise it with any change to the steppers that changes an outcome, as caches are keyed by it."""
STEP: Final = 1 / 60
MOST_STEPS: Final = 1000
TOUCH_STEPS: Final = 180
"""For how many steps in a row the goal's bodies must touch."""
CIRCLE_GAP: Final = 0.1
"""Two goal circles touch when they are nearer than this."""
ITERATIONS: Final = 15
SLOP: Final = 0.03
BIAS: Final = 0.8**60
SKIN: Final = 0.06
"""The radius of a polygon's corners. It adds no mass."""
SLOW_IMPACT: Final = 6.0
"""Below this closing speed nothing bounces."""
SLEEP_SECONDS: Final = 0.5
SLEEP_SPEED: Final = 0.06
DENSITY: Final = 0.25


@dataclass(frozen=True)
class Physics:
    """Lengths are pixels. Friction and bounce are a contact's, and densities are by colour."""

    gravity: float = 58.8
    wind: float = 0.0
    """A steady acceleration to the right."""
    friction: float = 0.5
    bounce: float = 0.2
    red_density: float = DENSITY
    green_density: float = DENSITY
    blue_density: float = DENSITY
    gray_density: float = DENSITY

    def density(self, color: Color) -> float:
        return float(getattr(self, f"{color.word}_density"))


BOUNDS = {
    "gravity": (0.0, 240.0),
    "wind": (-60.0, 60.0),
    "friction": (0.0, 5.0),
    "bounce": (0.0, 1.0),
    **{f"{color.word}_density": (0.005, 12.5) for color in Color if color.is_dynamic},
}
"""What novelties and repairs keep to. Under more gravity, small balls fall through bars."""
