"""Refusals, expressions, and transitions in Python."""

import math

import numpy as np
import pytest

import planmend
from planmend import InputError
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
    load_task,
)
from planmend.mechanics.expressions import calculate

CART = [Object("cart", mass=5), Motor("motor", "cart"), Sensor("eye", "cart", noise=0.1)]
GOAL = Goal("there", "cart", 100, 1)


def task(*parts, goals=(GOAL,), **settings):
    return Task("test", [*CART, *parts], goals, **settings)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Object("box", mass=0), "object box: mass must be above 0"),
        (lambda: Object("box", mass=math.nan), "mass must be a finite number"),
        (lambda: Object("box", bounds=(5, 0)), r"bounds are reversed; write \[0, 5\]"),
        (lambda: Object("box", spread=1, bounds=(0, 5)), "leaves the bounds"),
        (lambda: Object("box", friction=0.5, static_friction=0.1), "at least friction"),
        (lambda: Object("box", mass=1e-320), "mass must be at least"),
        (lambda: Object("box", bounds=(0, math.nan)), "each of bounds must be a finite"),
        (lambda: Variable("true"), "has a meaning in expressions"),
        (lambda: Transition(lambda world: None), r"do must be a function of \(world, dt\)"),
        (lambda: Transition("a = 1", when=lambda: True), r"when must be a function of \(world\)"),
        (
            lambda: ending_of(Transition(lambda world, dt: world.__setitem__("cart", None))),
            "cart must be a number, not None",
        ),
        (lambda: load_task("Race", shared_motor="no"), "must be true or false"),
        (lambda: Object("two words"), "a name has letters"),
        (lambda: Motor("m", {"a": 0.7, "b": -0.7}), "would create energy"),
        (lambda: Goal("g", "cart", 1, 0), "goal g: tolerance must be above 0"),
        (lambda: AtLeast("g", 3, ["a", "b"]), "only 2 goals"),
        (lambda: task(Object("cart")), "cart: this name is used for two parts"),
        (lambda: task(Motor("m", "carts")), "motor m: unknown object 'carts'; did you mean 'cart'"),
        (lambda: task(Sensor("a", "b"), Sensor("b", "a")), "sensors depend on each other"),
        (lambda: task(goals=[]), "at least one goal"),
        (lambda: task(goals=[Goal("g", "cart", 1, 1, needs="g")]), "cycle: g -> g"),
        (
            lambda: task(goals=[Goal("g", "cart", 1, 1, after="there"), GOAL], ordered=True),
            "in a cycle",
        ),
        (lambda: task(tick=0.0015), "whole number of steps"),
        (lambda: task(Transition("cart.mas = 1")), "did you mean 'cart.mass'"),
        (lambda: task(Transition("motor = 1")), "set motor.command"),
        (lambda: task(Transition("cart = 1", when="cart = 2")), "compare with =="),
        (lambda: task(Transition("cart = __import__('os').getpid()")), "is not arithmetic"),
        (lambda: task(Transition("cart = cart.__class__")), "unknown name"),
        (lambda: task(Transition("import os")), "must be an assignment"),
        (lambda: task(Transition("cart = 2 ^ 3")), r"with \*\*"),
        (lambda: task(Transition("cart = " + "-" * 5000 + "1")), "nested"),
        (lambda: task(Transition("cart = (1")), "cannot be read at character"),
    ],
)
def test_the_impossible_is_refused_by_name(build, message):
    with pytest.raises(InputError, match=message):
        build()


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + 2 * x - 8 / 4", 5),
        ("-x ** 2 + -7 % x", -7),
        ("2 ** -1 + sqrt(16) + abs(-1) + floor(-0.5) + sign(-x)", 3.5),
        ("sin(pi / 2) + cos(0) + log(exp(2)) + atan2(0, 1)", 4),
        ("-7 // x + ceil(1.2) + round(2.5) + round(2.6) + tan(pi / 4) + tanh(50)", 6),
        ("min(x, 1, 2) + max(x, 5)", 6),
        ("(1 < x <= 3) + (x > 3) + (x >= 3) + (x == 3) + (x != 3)", 3),
        ("(x and 0) + (0 or x) + (not x)", 1),
        ("(10 if x > 5 else 20) + (1 if x else 1 / 0)", 21),
    ],
)
def test_expressions_mean_what_they_do_in_python(text, value):
    assert calculate(text, {"x": 3.0}) == pytest.approx(value)


def ending_of(*parts, ticks=2):
    env = planmend.make(task(*parts))
    env.reset(seed=3)
    readings = [env.step([0.7])[0] for _ in range(ticks)]
    return env.snapshot(), np.ravel(readings).tolist()


def test_an_object_may_be_bounded_on_one_side():
    up, down = (
        Object(name, start=1, velocity=speed, bounds=np.array([0, math.inf]))
        for name, speed in (("up", 10), ("down", -10))
    )
    state, _ = ending_of(up, down)
    assert (state["up"], state["down"]) == pytest.approx((6, 0))


def test_python_transitions_give_the_same_results_as_compiled_ones():
    def burn(world, dt):
        world["cart.mass"] -= world.random() * world["motor"] * dt / 100

    count = Transition("ticks += 1", when=lambda world: world["cart"] > 0.2)
    slow = ending_of(Variable("ticks"), Transition(burn, when="time < 0.4"), count)
    quick = ending_of(
        Variable("ticks"),
        Transition("cart.mass -= random() * motor * dt / 100", when="time < 0.4"),
        Transition("ticks += 1", when="cart > 0.2"),
    )
    assert slow == quick
    assert quick[0]["cart.mass"] == pytest.approx(5 - 0.5 * 0.7 * 0.4, abs=0.02)


def test_every_nested_transition_fires_once_and_sees_the_nearest_name():
    def counter(name, *inner):
        return System(name, [Variable("n"), Transition(["n += 1", "total += 1"]), *inner])

    stop = Transition("late.enabled = false", when="time > 0.0995")
    late = Transition("total += 1000", name="late")
    state, _ = ending_of(Variable("total"), counter("a", counter("b")), stop, late, ticks=1)
    assert (state["a.n"], state["a.b.n"], state["total"]) == (250, 250, 500 + 100_000)


@pytest.mark.parametrize(
    "rule", ["cart.mass -= 1", lambda world, dt: world.__setitem__("cart.mass", 0.0)]
)
def test_a_transition_that_makes_a_value_impossible_is_named(rule):
    with pytest.raises(
        InputError, match=r"transition leak: cart\.mass must stay a finite number above"
    ):
        ending_of(Transition(rule, name="leak"))
