from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from planmend.puzzles import ball, box, find_puzzles, jar
from planmend.rigid import fast, foreign
from planmend.rigid.actions import are_valid, balls_of, random_actions
from planmend.rigid.physics import STEP, Physics
from planmend.rigid.scene import Scene
from planmend.rigid.simulator import INVALID, NO_BALLS, NOT_SOLVED, SOLVED, Simulator
from tests.puzzling import FLOOR, KNOCK, MISS, action, puzzle

SAMPLES = find_puzzles(["built-in", "built-in-2b"])[::25]


def valid_balls(each, count):
    actions = random_actions(np.random.default_rng(1), 200, each.balls)
    return balls_of(actions[are_valid(each.scene, actions)][:count])


def simulator(*bodies, **physics):
    return Simulator(Scene(bodies), Physics(**physics))


def test_outcomes_are_solved_not_solved_or_invalid():
    actions = np.array([action(KNOCK), action(MISS), action((100, 112, 5))])
    assert Simulator(puzzle().scene).outcomes(actions).tolist() == [SOLVED, NOT_SOLVED, INVALID]


@pytest.mark.parametrize("each", SAMPLES, ids=lambda each: each.id)
def test_public_stepper_gives_the_same_bits_as_the_compiled_one(each, monkeypatch):
    own = Simulator(each.scene, Physics(wind=0.5, friction=0.3, green_density=0.4))
    balls = valid_balls(each, 1)[0]
    quick, verdict = own.rollout(balls), own.solves(balls)
    monkeypatch.setattr(fast, "is_available", lambda: False)
    monkeypatch.setattr(fast, "run", None)
    slow = own.rollout(balls)
    assert np.array_equal(quick.poses, slow.poses)
    assert (quick.contacts, quick.solved, verdict) == (
        slow.contacts,
        slow.solved,
        own.solves(balls),
    )


@pytest.mark.parametrize("change", [{"cpNoSuchFunction": "w"}, {"cpSpaceStep": "-wv"}])
def test_private_functions_are_not_used_if_one_is_missing_or_differs(change, monkeypatch):
    monkeypatch.setattr(foreign, "SIGNATURES", foreign.SIGNATURES | change)
    assert foreign.addresses() is None


def test_stopping_early_changes_no_outcome():
    attempts = [(Simulator(p.scene), balls) for p in SAMPLES for balls in valid_balls(p, 25)]
    early = [own.solves(balls) for own, balls in attempts]
    assert early == [own.rollout(balls).solved for own, balls in attempts]
    assert any(early)


@pytest.mark.parametrize("is_compiled", [True, False])
def test_a_batch_of_actions_ends_as_each_does_alone(is_compiled, monkeypatch):
    monkeypatch.setattr(fast, "is_available", lambda: is_compiled)
    own = Simulator(puzzle().scene, Physics(red_density=0.3))
    pairs = [(MISS, KNOCK), (MISS, (92, 200, 2)), (KNOCK, MISS), (MISS, (20, 200, 9))]
    alone = [own.rollout(np.array(pair, float)).solved for pair in pairs]
    assert (own.outcomes(np.array([action(*pair) for pair in pairs])) == SOLVED).tolist() == alone
    assert set(alone) == {True, False}


def test_threads_may_share_a_simulator():
    own, attempts = Simulator(SAMPLES[0].scene), valid_balls(SAMPLES[0], 40)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(own.paths, attempts))
    assert np.array_equal(together, [own.paths(balls) for balls in attempts])


def test_free_fall_follows_gravity_and_wind():
    paths = simulator(FLOOR, ball("green", 100, 200, 5), wind=10).paths(NO_BALLS, 60)
    # The engine moves a body before it speeds it up.
    seconds_squared = 59 * 60 / 2 * STEP**2
    assert paths[60, 0, :2] == pytest.approx(
        (100 + 10 * seconds_squared, 200 - 58.8 * seconds_squared)
    )


@pytest.mark.parametrize(("height", "bounces"), [(100, True), (0.2, False)])
def test_only_quick_impacts_bounce(height, bounces):
    rollout = simulator(FLOOR, ball("green", 100, 10.06 + height, 5), bounce=0.5).rollout()
    assert any(not contact.began for contact in rollout.contacts) == bounces


def test_touch_must_last_three_seconds_within_the_time_limit():
    def drop(gravity):
        return simulator(FLOOR, ball("green", 100, 110, 5), gravity=gravity, bounce=0).rollout()

    timely, late = drop(1.1), drop(1.0)
    assert (timely.solved, timely.steps) == (True, timely.contacts[0].step + 179)
    assert (late.solved, late.steps) == (False, 1000)
    assert 821 < late.contacts[0].step < 1000


def test_goal_circles_touch_within_a_tenth_of_a_pixel():
    def pair(gap):
        return simulator(ball("green", 100, 10, 10), ball("blue", 120 + gap, 10, 10))

    assert pair(0.09).solves()
    assert not pair(0.11).solves()


def test_a_body_of_several_shapes_makes_one_contact():
    rollout = simulator(jar("purple", 100, 0, 60), ball("green", 100, 30, 5), wind=20).rollout()
    changes = [contact.began for contact in rollout.contacts]
    assert rollout.solved
    assert changes == [number % 2 == 0 for number in range(len(changes))]


def test_no_contact_is_lost_when_there_are_very_many():
    balls = [ball("gray", 10 + 11 * (n % 20), 20 + 12 * (n // 20) + n % 3, 4) for n in range(60)]
    own = simulator(
        box("purple", 250, 250, 256, 256), ball("green", 9, 99, 4), *balls, bounce=0.95, wind=9
    )
    assert len(own.rollout().contacts) > 1024


def test_a_solution_on_the_edge_is_unstable():
    own = Simulator(puzzle().scene)
    assert own.is_stable(np.array([KNOCK], float))
    # Half a pixel to the left, it only grazes the green ball.
    assert own.solves(np.array([(75.0, 200, 16)]))
    assert not own.is_stable(np.array([(75.0, 200, 16)]))
