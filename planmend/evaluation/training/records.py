"""What a training keeps of its course, and the figures that come of it."""

from collections.abc import Mapping, Sequence
from statistics import fmean, pstdev
from typing import Any

from pydantic import BaseModel

from planmend.evaluation.training.plan import Plan, Stage

VERSION = 1
RECOVERED = 0.8
"""The share of episodes that a policy solves once it has learnt a task, or recovered."""


class Evaluation(BaseModel):
    success: float
    mean_return: float
    length: float


class Point(Evaluation):
    steps: int
    """Since the stage began."""
    training_return: float | None
    tests: dict[str, Evaluation]


class Record(BaseModel):
    """One stage of one seed."""

    identity: dict[str, Any]
    steps: int = 0
    curve: list[Point] = []
    seconds: float = 0.0
    environment_seconds: float = 0.0


Records = Mapping[tuple[str, int], Record]


def summarise(plan: Plan, records: Records, files: Mapping[tuple[str, int], str]) -> dict[str, Any]:
    def described(stage: Stage) -> dict[str, Any]:
        own = [records[stage.name, seed] for seed in plan.seeds]
        last = [record.curve[-1] for record in own]
        names = [test.name for test in stage.tests]
        return {
            "name": stage.name,
            "after": stage.after or None,
            "algorithm": stage.algorithm,
            "success": _spread([point.success for point in last]),
            "published": stage.published,
            "tests": {n: _spread([point.tests[n].success for point in last]) for n in names},
            "runs": [
                {"seed": seed, "policy": files[stage.name, seed], **_run(record)}
                for seed, record in zip(plan.seeds, own, strict=True)
            ],
        }

    stages = list(map(described, plan.stages.values()))
    return {"version": VERSION, "name": plan.name, "seeds": plan.seeds, "stages": stages}


def _run(record: Record) -> dict[str, Any]:
    reached = (point.steps for point in record.curve if point.success >= RECOVERED)
    return {
        "success": record.curve[-1].success,
        "steps_to_recover": next(reached, None),
        **record.model_dump(exclude={"identity"}),
    }


def _spread(values: Sequence[float]) -> list[float]:
    return [fmean(values), pstdev(values)]
