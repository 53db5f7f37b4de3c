"""Stable-Baselines3's own checker, on everything that can be made."""

import re
import warnings

import gymnasium
import pytest
from gymnasium.wrappers import FlattenObservation, RescaleAction
from stable_baselines3.common.env_checker import check_env

import planmend
from planmend.evaluation.options.env import Options
from planmend.evaluation.options.shaping import ShapeRewards
from tests.support import EXAMPLES, WORKSHOP

IDS = [name for name in gymnasium.registry if name.startswith("planmend/")]
KINDS = {
    "Pogostick-v1": ("board", "dict", "lidar", "local", "raster"),
    "HoleyGrids9SparseTargets": ("board", "dict", "lidar", "local", "raster"),
    "PointMazes7": ("lidar", "raster"),
    "WhackAMole": ("dict", "raster"),
    "Puzzle": ("objects", "lidar"),
}
SHAPE = "Nested observation spaces|unconventional shape"
RANGE = "symmetric and normalized Box action space"


def complaints(env):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        check_env(env)
    return [str(own.message) for own in caught if "stable_baselines3" in own.filename]


def check(env):
    """The originals' layouts draw advice, which one of Gymnasium's wrappers must then settle."""
    advice = "\n".join(complaints(env))
    if re.search(SHAPE, advice):
        env = FlattenObservation(env)
    if re.search(RANGE, advice):
        env = RescaleAction(env, -1, 1)
    assert not (advice and complaints(env))


@pytest.mark.filterwarnings("ignore:.*is out of date")
@pytest.mark.parametrize("name", IDS)
def test_every_registered_environment_passes(name):
    check(gymnasium.make(name))


@pytest.mark.parametrize(("world", "kind"), [(w, kind) for w in KINDS for kind in KINDS[w]])
def test_the_other_observations_pass(world, kind):
    check(planmend.make(world, observation=kind))


def test_users_files_and_novelties_pass():
    courier = EXAMPLES / "courier"
    assert not complaints(
        planmend.make(courier / "domain.pddl", problems=courier, observation="vector")
    )
    check(planmend.make(WORKSHOP, observation="lidar"))
    check(planmend.make(EXAMPLES / "crane.toml"))
    check(planmend.make("Bow-v1", novelties=["axe:hard"], spare_items=2, spare_actions=2))


@pytest.mark.parametrize("world", ["Pogostick-v1", "Mazes9"])
def test_options_and_shaping_pass_without_a_warning(world):
    def make():
        return planmend.make(world, observation="lidar")

    for env in (Options(make(), primitives=True), ShapeRewards(Options(make()))):
        assert not complaints(env)
