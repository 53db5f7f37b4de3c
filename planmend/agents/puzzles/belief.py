"""An agent's own physics, and how far each parameter may be off without the world having changed.

Paths are chaotic, so a fit looks only a little past the frame at which its prediction fails. When
that frame is explained, it goes on to the next one that is not.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace

import numpy as np

from planmend.agents.puzzles.evidence import PRECISION, Evidence
from planmend.rigid.physics import BOUNDS, Physics
from planmend.rigid.scene import Floats

NAMES = tuple(BOUNDS)
_IS_DENSITY = np.array([name.endswith("_density") for name in NAMES])
"""Only their ratios show: paths stay the same when all are multiplied alike."""
_RED = NAMES.index("red_density")
LOOKAHEAD = 3
"""In frames."""
_ROUGHNESS = np.array(
    [{"gravity": 0.05, "friction": 0.2, "bounce": 0.2}.get(n, 0.08) for n in NAMES]
)
"""The largest error of a first guess, as the logarithm of a factor, like all such numbers here."""
_WIDE, _NARROW = 1.5 * _ROUGHNESS + 0.05, 0.06
_CONFIRMATIONS = 2
"""After so many attempts that depended on a parameter and went as predicted, its leeway narrows."""
_TELLING, _STEADY = 0.03, 0.01
_NUDGE = 1e-4
_ROUNDS, _ITERATIONS, _RESTARTS = 10, 5, 2


def rough_physics(seed: int) -> Physics:
    """Return a first guess at the usual physics, with every parameter but the wind somewhat off."""
    return scaled(Physics(), np.random.default_rng(seed).uniform(-_ROUGHNESS, _ROUGHNESS))


def scaled(physics: Physics, moves: Floats) -> Physics:
    values = zip(asdict(physics).items(), np.exp(moves).tolist(), strict=True)
    return Physics(**{name: value * factor for (name, value), factor in values})


def _moves(start: Physics, end: Physics) -> Floats:
    """Return the logarithms of the factors between them; infinity where no factor will do."""
    before, after = (np.array([getattr(each, name) for name in NAMES]) for each in (start, end))
    with np.errstate(divide="ignore", invalid="ignore"):
        moves = np.where(before == after, 0, np.log(after / before))
    return np.where(np.isfinite(moves), moves, np.inf)


@dataclass(frozen=True, eq=False)
class Belief:
    physics: Physics
    anchor: Physics
    """What the leeway is measured from."""
    confirmations: Floats = field(default_factory=lambda: np.zeros(len(NAMES)))

    @property
    def is_settled(self) -> Floats:
        return np.asarray(self.confirmations >= _CONFIRMATIONS)

    @property
    def leeway(self) -> Floats:
        return np.where(self.is_settled, _NARROW, _WIDE)

    @property
    def doubt(self) -> Floats:
        """About how far each parameter is off."""
        return np.where(self.confirmations > 0, _STEADY / 10, _ROUGHNESS / 2)

    @property
    def is_strained(self) -> bool:
        """Whether some parameter has used up its leeway."""
        return bool((np.abs(_moves(self.anchor, self.physics)) > 0.999 * self.leeway).any())

    def variants(self, spread: Floats | float, pairs: int) -> Iterator[Physics]:
        """Yield pairs of nearby physics, on opposite sides."""
        for moves in np.random.default_rng(0).standard_normal((pairs, len(NAMES))) * spread:
            yield from (scaled(self.physics, moves), scaled(self.physics, -moves))

    def restarts(self) -> Iterator["Belief"]:
        """Yield other starts within the leeway. They keep the gravity, which any fall tells."""
        center = Belief(self.anchor, self.anchor)
        for physics in (self.anchor, *center.variants(self.leeway / 4, _RESTARTS)):
            yield replace(self, physics=replace(physics, gravity=self.physics.gravity))

    def departures(self, physics: Physics) -> list[str]:
        """Return the parameters that lie beyond their leeway."""
        is_far = np.abs(_moves(self.anchor, physics)) > 1.001 * self.leeway
        return [name for name, far in zip(NAMES, is_far, strict=True) if far]

    def moved_to(self, physics: Physics) -> "Belief":
        """Take on other values. Those that depart are anchored anew, and are in doubt again."""
        physics = self._levelled(physics)
        changes = {name: getattr(physics, name) for name in self.departures(physics)}
        confirmations = np.where([name in changes for name in NAMES], 0, self.confirmations)
        return Belief(physics, replace(self.anchor, **changes), confirmations)

    def calibrated(self, evidence: Evidence) -> tuple["Belief", int]:
        """Move as little as explains the most, within the leeway. Also return the frames explained.

        Each such move is towards the values that fit, among which the true ones lie. So the
        parameters converge over the attempts, although none is remembered.
        """
        belief, agreed = self, evidence.agreement(self.physics)
        for _ in range(_ROUNDS):
            if agreed == evidence.frames:
                break
            for frames in (agreed + LOOKAHEAD, agreed + 1):
                physics = belief._fitted(evidence, frames)
                if (reached := evidence.agreement(physics)) > agreed:
                    belief, agreed = replace(belief, physics=physics), reached
                    break
            else:
                break
        return belief, agreed

    def confirmed(self, earlier: "Belief", evidence: Evidence, frames: int) -> "Belief":
        """Count an attempt for the parameters that it depended on, if none had to move for it."""
        if self.is_settled.all() or np.abs(_moves(earlier.physics, self.physics)).max() > _STEADY:
            return self
        _, slopes = _linearised(self.physics, evidence, frames)
        is_told = np.abs(slopes).max(axis=0) * _TELLING > 3 * PRECISION
        settling = is_told & (self.confirmations == _CONFIRMATIONS - 1)
        values = {n: getattr(self.physics, n) for n, s in zip(NAMES, settling, strict=True) if s}
        return Belief(self.physics, replace(self.anchor, **values), self.confirmations + is_told)

    def _levelled(self, physics: Physics) -> Physics:
        """Multiply all densities alike, if that brings them back within their leeway."""
        moves, leeway = _moves(self.anchor, physics)[_IS_DENSITY], self.leeway[_IS_DENSITY]
        low, high = (-leeway - moves).max(), (leeway - moves).min()
        if low > high or low <= 0 <= high:
            return physics
        return scaled(physics, _IS_DENSITY * (low + high) / 2)

    def _fitted(self, evidence: Evidence, frames: int) -> Physics:
        """Take Gauss-Newton steps, each halved until it lowers the error."""
        physics, seen, leeway = self.physics, evidence.seen[:frames].ravel(), self.leeway
        damping = np.diag(PRECISION / leeway)
        for _ in range(_ITERATIONS):
            predicted, slopes = _linearised(physics, evidence, frames)
            errors, here = seen - predicted, _moves(self.anchor, physics)
            step = np.linalg.solve(slopes.T @ slopes + damping**2, slopes.T @ errors)
            for share in (1, 0.5, 0.2, 0.05):
                trial = scaled(physics, (here + share * step).clip(-leeway, leeway) - here)
                rest = seen - evidence.predict(trial, frames).ravel()
                if rest @ rest < 0.98 * (errors @ errors):
                    physics = trial
                    break
            else:
                break
            if np.abs(rest).max() < PRECISION:
                break
        return physics


def _linearised(physics: Physics, evidence: Evidence, frames: int) -> tuple[Floats, Floats]:
    """Return the prediction, and how it changes with the logarithm of each parameter."""
    predicted = evidence.predict(physics, frames).ravel()
    slopes = np.zeros((len(predicted), len(NAMES)))
    for column, moves in enumerate(_NUDGE * np.eye(len(NAMES))):
        is_needed = column != _RED and evidence.may_show(NAMES[column])
        if is_needed and (nudged := scaled(physics, moves)) != physics:
            slopes[:, column] = (evidence.predict(nudged, frames).ravel() - predicted) / _NUDGE
    # A slope of its own would hold noise, and a fit would follow that by moving all densities.
    slopes[:, _RED] = -slopes[:, _IS_DENSITY].sum(axis=1)
    return predicted, slopes
