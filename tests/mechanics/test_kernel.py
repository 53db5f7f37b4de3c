"""Motors, sensors, goals and budgets."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import planmend
from planmend.control import (
    AtLeast,
    Goal,
    Motor,
    Object,
    Sensor,
    System,
    Task,
    Transition,
    Variable,
)

FAR = Goal("far", "a", 1e9, 1)


def play(parts, goals=(FAR,), action=(0,), ticks=4, **settings):
    env = planmend.make(Task("test", parts, goals, **settings))
    env.reset(seed=0)
    for _ in range(ticks):
        info = env.step(action)[-1]
    return env.snapshot(), info


def gliding(*goals, speed=10.0, ticks=8, parts=(), **settings):
    """Return when each goal was met, as `a` glides from 0."""
    parts = [Object("a", velocity=speed), Motor("motor", "a"), *parts]
    state, info = play(parts, goals, ticks=ticks, **settings)
    return {goal.name: state[f"{goal.name}.met_at"] for goal in goals} | info


@settings(max_examples=40, derandomize=True, deadline=None)
@given(throttle=st.floats(-3, 3), reverse=st.sampled_from([0, 0.5, 1]), share=st.floats(0, 1))
def test_every_joule_is_billed_once_and_none_over_the_limit_arrives(throttle, reverse, share):
    parts = [
        Object("a"),
        Object("b"),
        Motor("main", power=10, reverse=reverse, relay=True),
        Motor("inner", {"a": share, "b": share - 1}, power=10, hidden=True),
        Transition("inner.command = main"),
    ]
    state, info = play(parts, action=[throttle])
    delivered = abs(np.clip(throttle, -reverse, 1)) * 10
    assert info["energy"] == pytest.approx(abs(throttle) * 10, abs=1e-9)
    kinetic = [state[f"{name}.velocity"] ** 2 / 2 for name in "ab"]
    assert kinetic == pytest.approx([share * delivered, (1 - share) * delivered], abs=1e-9)


def test_the_rotating_motor_delivers_what_it_is_billed():
    env = planmend.make("RotatingMotor")
    env.reset(seed=0, options={"initial": {"angle": np.pi / 4}})
    for _ in range(4):
        info = env.step([1, 0])[-1]
    state = env.snapshot()
    assert info["energy"] == pytest.approx(10)
    assert (state["x.velocity"] ** 2 + state["y.velocity"] ** 2) / 2 == pytest.approx(10)


def test_motors_add_up_and_a_locked_system_is_still_billed():
    group = System("group", [Object("b"), Motor("motor", "b", power=8)])
    parts = [Object("a"), Motor("one", "a", power=3), Motor("two", "a", power=5), group]
    state, info = play([*parts, Transition("group.locked = true")], action=[1, 1, 1])
    assert (state["a.velocity"], state["group.b"], info["energy"]) == pytest.approx((4, 0, 16))


def test_a_chain_of_sensors_adds_noise_and_rounds():
    parts = [
        Object("a", start=3.14),
        Motor("motor", "a"),
        Sensor("last", "first", decimals=1, bias=10),
    ]
    parts += [Sensor("first", "a", noise=0.5, hidden=True), Sensor("speed", "a.velocity")]
    env = planmend.make(Task("test", parts, [FAR]))
    env.reset(seed=0)
    readings = np.array([env.step([0])[0] for _ in range(300)])
    assert set(readings[:, 0]) == {round(12.6 + tenth / 10, 1) for tenth in range(11)}
    assert not readings[:, 1].any()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    speed=st.floats(1, 500),
    share=st.floats(0.01, 0.99),
    tolerance=st.sampled_from([1e-6, 0.005]),
    step=st.sampled_from([0.001, 0.25]),
    sign=st.sampled_from([1, -1]),
)
def test_no_goal_is_jumped_over(speed, share, tolerance, step, sign):
    goal = Goal("dot", "a", sign * speed * share, tolerance)
    met = gliding(goal, speed=sign * speed, ticks=4, step=step)
    assert met["dot"] == pytest.approx(share - tolerance / speed)


def test_a_goal_at_the_top_of_a_throw_is_not_jumped_over():
    ball = Object("ball", velocity=1, gravity=10, slope=np.pi / 2)
    assert gliding(Goal("top", "ball", 0.05, 0.001), parts=[ball], step=0.25)["top"] is not None


def test_goals_that_are_needed_together_must_overlap_within_a_step():
    first, near, apart = (
        Goal(n, "a", x, 0.1) for n, x in (("first", 1), ("near", 1.1), ("apart", 2))
    )
    for other, is_met in ((near, True), (apart, False)):
        both = Goal("both", "a", 1, 9, needs=["first", other.name])
        assert (gliding(first, other, both, step=0.25)["both"] is not None) == is_met


def test_order_counts_only_where_it_is_asked_for():
    goals = Goal("late", "a", 15, 1), Goal("early", "a", 5, 1)
    assert gliding(*goals)["is_success"]
    assert gliding(*goals, ordered=True)["early"] is None
    assert gliding(*goals[::-1], ordered=True)["is_success"]


def test_a_maintained_goal_needs_an_unbroken_stay():
    assert gliding(Goal("stay", "a", 10, 3, hold=0.5))["stay"] == pytest.approx(1.2)
    assert gliding(Goal("stay", "a", 10, 3, hold=0.61))["stay"] is None


def test_goals_open_close_move_and_count():
    parts = [Object("runner", start=10, velocity=-10)]
    goals = [
        Goal("meet", "a", "runner", 0.01),
        Goal("shut", "a", 10, 1, closes=0.8),
        Goal("late", "a", 10, 5, opens=1.25),
    ]
    met = gliding(*goals, AtLeast("two", 2, ["meet", "shut", "late"]), parts=parts)
    assert (met["meet"], met["shut"], met["two"]) == pytest.approx((0.4995, None, 1.25))
    assert met["is_success"]


def test_a_goal_to_avoid_fails_the_task():
    parts = [Variable("heat"), Transition("heat += 1000 * dt")]
    met = gliding(FAR, Goal("burnt", "heat", 500.5, 0.01, avoid=True), parts=parts)
    assert (met["termination_reason"], met["time"]) == ("forbidden", 0.501)


@pytest.mark.parametrize(
    ("budget", "reason"), [({"time_budget": 0.6}, "time"), ({"energy_budget": 60}, "energy")]
)
def test_a_budget_may_be_used_up_but_not_exceeded(budget, reason):
    _, info = play([Object("a"), Motor("motor", "a")], action=[1], **budget)
    assert (info["termination_reason"], info["time"]) == (reason, 0.601)
