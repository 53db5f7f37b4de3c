"""Tells a change of the physics from rough parameters and from chaos, and finds what changed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from planmend.agents.puzzles.belief import LOOKAHEAD, NAMES, Belief
from planmend.agents.puzzles.evidence import PRECISION, Evidence
from planmend.detectors.continuous import (
    ChangeDetector,
    Estimate,
    Parameter,
    ParameterRepair,
    find_repair,
)
from planmend.rigid.physics import BOUNDS, STEP, Physics
from planmend.rigid.scene import Floats
from planmend.rigid.sighting import STRIDE

_CHAOS = 5e-4
"""Where physics that differ by this share part ways, no prediction can be expected to hold."""
_LOST = 30.0
"""In pixels. Once nearby physics stray so far, paths can end anywhere, and say nothing more."""
_MARGIN = 4
"""The errors of one path are alike from frame to frame, so CUSUM would add up even small ones."""
_PROOF = 8
"""How many more frames a repair must predict than the best fit without it."""
_MOST_REPAIRS = 3
_NEXT_TO_NOTHING = {"wind": 0.2, "gravity": 0.01, "friction": 0.01, "bounce": 0.01}
"""A fainter wind can mimic how a resting body creeps under rough parameters."""


@dataclass(frozen=True)
class Lesson:
    belief: Belief
    alarm: str | None = None
    repairs: tuple[ParameterRepair, ...] = ()


def learn(belief: Belief, evidence: Evidence) -> Lesson:
    fitted, agreed = belief.calibrated(evidence)
    lesson = _judged(belief, evidence, fitted, agreed)
    if lesson.alarm:
        # A fit that is only stuck looks like a change, so others start from elsewhere.
        fits = (start.calibrated(evidence) for start in fitted.restarts())
        fitted, reached = max(fits, key=lambda fit: fit[1])
        if reached > max(agreed, evidence.agreement(lesson.belief.physics) - _PROOF):
            return _judged(belief, evidence, fitted, reached)
    return lesson


def _judged(belief: Belief, evidence: Evidence, fitted: Belief, agreed: int) -> Lesson:
    """Look for a change that explains more frames than the best fit within the leeway does."""
    alarm = None if agreed == evidence.frames else _surprise(belief, evidence)
    if alarm is None and (agreed == evidence.frames or not fitted.is_strained):
        return Lesson(fitted.confirmed(belief, evidence, agreed))
    # Parameters that were settled may have been dragged along to cover for the one that changed.
    settled = (name for name, is_so in zip(NAMES, belief.is_settled, strict=True) if is_so)
    start = replace(fitted.physics, **{name: getattr(belief.physics, name) for name in settled})
    mended, reached = replace(belief, physics=start), agreed
    repairs: list[ParameterRepair] = []
    while reached < evidence.frames and len(repairs) < _MOST_REPAIRS:
        if not (found := _repair(mended, evidence, reached)):
            break
        mended, reached, repair = found
        repairs.append(repair)
    if not repairs:
        alarm = _gross_error(fitted, evidence)
        return Lesson(belief if alarm or fitted.is_strained else fitted, alarm)
    # What stays within its leeway was only rough, and is no news.
    final = {name: getattr(mended.physics, name) for name in belief.departures(mended.physics)}
    refined = (_refined(repair, belief.physics, final) for repair in repairs)
    told = tuple(repair for repair in refined if repair.estimates)
    if not told:
        return Lesson(mended)
    return Lesson(mended, alarm or f"the paths fit only if {told[0].subject} changed", told)


def _refined(repair: ParameterRepair, old: Physics, values: dict[str, float]) -> ParameterRepair:
    """Tell each change once: from the belief before the attempt to what all its frames gave."""

    def dated(estimates: Iterable[Estimate]) -> tuple[Estimate, ...]:
        return tuple(replace(each, before=getattr(old, each.name)) for each in estimates)

    kept = ((e, values.pop(e.name)) for e in repair.estimates if e.name in values)
    estimates = (replace(e, value=v, low=min(e.low, v), high=max(e.high, v)) for e, v in kept)
    told = dated(estimates)
    # One that has all these changes too differs only in what was rough.
    rivals = (r for r in repair.rivals if not {e.name for e in told} <= {e.name for e in r})
    return replace(repair, estimates=told, rivals=tuple(map(dated, rivals)))


def _surprise(belief: Belief, evidence: Evidence) -> str | None:
    """Say where the errors outgrow chaos. That is a reason to look for a repair, and no more."""
    errors, strays = _errors(belief, evidence, _CHAOS, 2)
    return _alarm(evidence, errors / (PRECISION + strays[:, None]))


def _gross_error(belief: Belief, evidence: Evidence) -> str | None:
    """Say where the errors outgrow all that the leeway allows."""
    errors, strays = _errors(belief, evidence, belief.leeway, 6)
    return _alarm(evidence, (errors / (PRECISION + _MARGIN * strays[:, None]))[strays < _LOST])


def _errors(
    belief: Belief, evidence: Evidence, spread: Floats | float, pairs: int
) -> tuple[Floats, Floats]:
    """Return the errors, and how far the paths of nearby physics have strayed by each frame."""
    predicted = evidence.predict(belief.physics)
    strays = [abs(evidence.predict(each) - predicted) for each in belief.variants(spread, pairs)]
    return evidence.seen - predicted, np.maximum.accumulate(np.max(strays, axis=(0, 2)))


def _alarm(evidence: Evidence, errors: Floats) -> str | None:
    detector = ChangeDetector(evidence.channels)
    for frame, row in enumerate(errors):
        if alarm := detector.update(row):
            seconds = (frame + 1 - alarm.delay) * STRIDE * STEP
            side = "above" if alarm.is_above else "below"
            return f"from {seconds:.1f} s on, the {alarm.channel} is {side} its prediction"
    return None


def _repair(
    belief: Belief, evidence: Evidence, agreed: int
) -> tuple[Belief, int, ParameterRepair] | None:
    """Fit the frames up to just past the prediction's failure, and test that on the later ones."""
    physics = belief.physics
    values = {name: getattr(physics, name) for name in NAMES if evidence.may_show(name)}
    parameters = [
        Parameter(name, value, min(value, BOUNDS[name][0]), max(value, BOUNDS[name][1]))
        for name, value in values.items()
    ]
    for most, frames in ((1, agreed + LOOKAHEAD), (3, agreed + LOOKAHEAD), (2, agreed + 1)):
        predict = partial(_predict, evidence, physics, frames)
        repair = find_repair(predict, evidence.seen[:frames], PRECISION, parameters, most=most)
        # The later frames may tell apart what these could not.
        readings = [repair.estimates, *repair.rivals] if repair.changes else []
        tested = [_tested(belief, evidence, estimates) for estimates in readings]
        reached = max((explained for _, explained in tested), default=0)
        if reached >= min(agreed + _PROOF, evidence.frames):
            best, *rivals = (n for n, (_, explained) in enumerate(tested) if explained == reached)
            others = tuple(readings[n] for n in rivals)
            return (
                tested[best][0],
                reached,
                replace(repair, estimates=readings[best], rivals=others),
            )
    return None


def _predict(
    evidence: Evidence, physics: Physics, frames: int, values: Mapping[str, float]
) -> Floats:
    return evidence.predict(replace(physics, **values), frames)


def _tested(
    belief: Belief, evidence: Evidence, estimates: Iterable[Estimate]
) -> tuple[Belief, int]:
    values = {each.name: _snapped(each.name, each.value) for each in estimates}
    return belief.moved_to(replace(belief.physics, **values)).calibrated(evidence)


def _snapped(name: str, value: float) -> float:
    """Leeway is a factor, so a fit that is all but 0 would depart from itself at every attempt."""
    return 0.0 if abs(value) < _NEXT_TO_NOTHING.get(name, 0) else value
