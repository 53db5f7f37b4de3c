"""hyphi-gym's own point episodes, replayed."""

import gzip
import json

import numpy as np
import pytest

import planmend
from tests.support import DATA

with gzip.open(DATA / "navigation-traces.jsonl.gz") as lines:
    TRACES = [trace for trace in map(json.loads, lines) if trace["kind"] == "point"]

DRIFTS = {"wall_head_on": 0.045, "wall_slide": 0.08, "wall_bounce": 0.11, "wall_random": 0.43}
each_trace = pytest.mark.parametrize("trace", TRACES, ids=lambda t: f"{t['id']}-{t['scenario']}")


def started(trace):
    env = planmend.make(trace["env"], layout=trace["layout"], max_steps=trace["max_steps"])
    env.reset(seed=0)
    start = {"position": trace["start_pos"], "velocity": trace["start_vel"]}
    initial = {**env.snapshot(), **start, "target": trace["target"]}
    return env, initial, env.reset(options={"initial": initial})[0]


def before_the_fall(trace):
    fall = trace["first_hole_step"]
    return trace["steps"] if fall is None else trace["steps"][: fall + 1]


@each_trace
def test_a_whole_episode_stays_near_the_recording(trace):
    env, _, observation = started(trace)
    assert observation == pytest.approx(trace["obs0"], abs=1e-5)
    drift, steps = DRIFTS.get(trace["scenario"], 0.053), before_the_fall(trace)
    for number, step in enumerate(steps):
        observation, reward, terminated, truncated, info = env.step(step["a"])
        assert np.hypot(*(observation[2:4] - step["obs"][2:4])) < drift
        assert info["distance"] == pytest.approx(np.hypot(*observation[4:6]))
        reason = info.get("termination_reason")
        if number == trace["first_hole_step"]:
            assert (reason, terminated) == ("FAIL", True)
            owed = number if trace["reward_mode"] == "sparse" else 0
            assert reward == -1 - trace["max_steps"] / 2 - owed
        elif reason == step["reason"]:
            assert (terminated, truncated) == (step["term"], step["trunc"])
            assert reward == pytest.approx(step["r"], abs=drift)
        else:
            # Drift may move the goal by a step.
            assert {reason, step["reason"]} == {"GOAL", None} and number >= len(steps) - 2
            break


def test_free_steps_follow_from_the_recorded_step_before():
    errors = []
    for trace in TRACES:
        env, initial, _ = started(trace)
        steps = before_the_fall(trace)[:-1]
        for before, step in zip(steps[::3], steps[1::3], strict=False):
            if not (before["wall"] or step["wall"]):
                state = {"velocity": before["obs"][:2], "position": before["obs"][2:4]}
                env.reset(options={"initial": {**initial, **state}})
                observation, *_, info = env.step(step["a"])
                if not info["contact"]:
                    errors.append(abs(observation - step["obs"]).max())
    assert len(errors) > 800
    assert np.quantile(errors, 0.95) < 1e-4 and max(errors) < 0.03
