import pickle
import warnings
from functools import partial

import pytest
from pettingzoo import ParallelEnv
from pettingzoo.test import (
    api_test,
    parallel_api_test,
    parallel_seed_test,
    render_test,
    seed_test,
)
from pettingzoo.test.state_test import state_test as check_state

from planmend import multi
from tests.support import ROOT

SETUPS = [
    *(("Bow-v0", {"observation": kind}) for kind in ("dict", "lidar", "local", "raster", "board")),
    ("Bow-v1", {"agents": 3, "novelties": ["firewall:hard"], "observation": "lidar"}),
    ("Pogostick-v0", {"inventory": "shared", "rewards": "shared", "until": "first"}),
    ("Pogostick-v1", {"agents": ["ann_1", "bob_1"], "novelties": ["axe"], "spare_items": 2}),
    ("HoleyGrid", {"agents": 4, "novelties": ["slippery"]}),
    ("Maze7Explore", {}),
    ("TinyMaze", {"until": "first"}),
    (ROOT / "examples/orchard.toml", {}),
]


@pytest.mark.parametrize(("world", "options"), [*SETUPS, ("Bow-v0", {"observation": "symbolic"})])
def test_the_parallel_tests_pass_with_no_warning(world, options):
    make = partial(multi.parallel_env, world, max_steps=80, **options)
    with warnings.catch_warnings(action="error"):
        parallel_api_test(make(), 200)
        parallel_seed_test(make, 200)


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
@pytest.mark.parametrize(("world", "options"), SETUPS)
def test_the_tests_for_one_agent_at_a_time_pass(world, options):
    make = partial(multi.env, world, max_steps=30, **options)
    api_test(make(), 100)
    seed_test(make, 50)
    check_state(make(), multi.parallel_env(world, **options))


def test_the_render_test_passes(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    render_test(partial(multi.env, "TinyMaze"))


def test_it_is_still_a_parallel_env_after_pickling():
    env = multi.parallel_env("Bow-v0")
    env.reset(seed=0)
    twin = pickle.loads(pickle.dumps(env))
    assert isinstance(twin, ParallelEnv) and twin.snapshot() == env.snapshot()
