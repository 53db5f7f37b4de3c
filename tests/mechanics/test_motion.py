"""Closed forms, at a step of 1 ms."""

from math import cos, log, pi, sin, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq

from planmend.control import Goal, Motor, Object, Task, load_task
from planmend.mechanics import slots as s

FLAT = {"gravity": 10, "friction": 0.2, "static_friction": 0.3}
FAR = Goal("far", "cart", 1e9, 1)


def drive(seconds, watts=0.0, mass=5, **cart):
    parts = [Object("cart", mass=mass, **cart), Motor("motor", "cart", power=1000)]
    machine = Task("run", parts, [FAR]).machine
    worlds = machine.initial[None].copy()
    steps = np.array([round(seconds * 1000)], np.uint32)
    machine.run(worlds, np.full((1, 1, 1), watts / 1000), steps)
    return worlds[0, machine.slots["cart"]], worlds[0, machine.slots["cart.velocity"]]


def close(expected):
    return pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("first", [0, 3])
def test_without_friction(first):
    speed = sqrt(first**2 + 2 * 200 * 4 / 5)
    assert drive(4, 200, velocity=first) == close((5 * (speed**3 - first**3) / 600, speed))


@pytest.mark.parametrize("sign", [1, -1])
def test_against_friction(sign):
    speed = brentq(lambda v: -0.5 * (v + 20 * log(1 - v / 20)) - 4, 0, 19.9)
    way = (200 * 4 - 2.5 * speed**2) / 10
    assert drive(4, sign * 200, **FLAT) == close((sign * way, sign * speed))


def test_terminal_speeds():
    assert drive(30, 20, **FLAT)[1] == close(2)
    assert drive(2, 5, mass=1, gravity=10, slope=pi / 2, friction=0.5)[1] == close(0.5)


def test_coasting_stops_for_good():
    assert drive(9, velocity=10, **FLAT) == close((25, 0))


def test_braking():
    assert drive(1.25, -200, velocity=10)[0] == close(5 * 1000 / 600)
    assert drive(1.249, -200, velocity=10)[1] > 0 > drive(1.251, -200, velocity=10)[1]


def test_sliding_down():
    expected = -0.5 * 10 * (sin(pi / 6) - 0.2 * cos(pi / 6)) * 4
    assert drive(2, slope=pi / 6, **FLAT)[0] == close(expected)


def test_holding_and_breaking_away():
    assert drive(1, slope=0.29, **FLAT)[0] == 0 > drive(1, slope=0.295, **FLAT)[0]
    assert drive(1, 0.09 * 0.99, **FLAT)[0] == 0 < drive(1, 0.09 * 1.01, **FLAT)[0]


def test_a_motor_too_weak_to_hold_only_slows_the_fall():
    hanging = {"mass": 1, "gravity": 10, "slope": pi / 2}
    assert drive(1, **hanging)[0] < drive(1, 0.1, **hanging)[0] < -4


def test_bounds_stop_and_locks_freeze():
    assert drive(3, 200, bounds=(0, 5)) == (5, 0)
    assert drive(3, 200, velocity=2, locked=True) == (0, 2)


@pytest.mark.parametrize("step", [0.001, 0.05])
def test_the_drag_race_at_full_power(step):
    machine = load_task("DragRace", step=step).machine
    worlds = machine.initial[None].copy()
    machine.run(worlds, np.ones((1, 1, 1)), np.array([10_000], np.uint32))
    assert worlds[0, s.ENDING] == s.SOLVED
    assert worlds[0, [s.TIME, s.ENERGY]] == pytest.approx([6.6275, 1325.5], rel=step / 5)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    mass=st.floats(0.01, 50),
    velocity=st.one_of(st.floats(-20, 20), st.sampled_from([1e-6, -1e-6, 0])),
    slope=st.floats(-pi / 2, pi / 2),
    friction=st.sampled_from([0, 0.2, 1]),
    bounds=st.sampled_from([None, (-0.5, 0.5)]),
    step=st.sampled_from([0.001, 0.02, 0.5]),
    watts=st.lists(st.sampled_from([0, 1e-4, -1e-4, 0.3, -0.3, 200, -200]), min_size=6, max_size=6),
)
def test_no_step_creates_energy(mass, velocity, slope, friction, bounds, step, watts):
    cart = Object(
        "cart",
        mass=mass,
        velocity=velocity,
        gravity=10,
        slope=slope,
        friction=friction,
        bounds=bounds,
    )
    task = Task("run", [cart, Motor("motor", "cart", power=200)], [FAR], step=step, tick=step)
    machine = task.machine
    watched = np.array([machine.slots["cart"], machine.slots["cart.velocity"], s.ENERGY], np.uint32)
    throttles = np.array([0, *np.repeat(watts, 8)]).reshape(1, -1, 1) / 200
    steps = np.array([0, *[1] * 48], np.uint32)
    x, v, billed = machine.run(machine.initial[None].copy(), throttles, steps, watched=watched)[0].T
    held = mass * (v**2 / 2 + 10 * sin(slope) * x)
    assert (np.diff(held - billed) <= 1e-9 * (1 + np.abs(mass * v**2).max())).all()
    assert billed[-1] == pytest.approx(np.abs(watts).sum() * 8 * step)
