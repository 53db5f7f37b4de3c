import gymnasium
import pytest
from gymnasium.envs import registration
from gymnasium.error import NameNotFound

from planmend.envs.navigation.ids import register_on_demand


def test_without_gymnasiums_look_up_nothing_is_patched(monkeypatch):
    monkeypatch.delattr(registration, "_find_spec")
    register_on_demand(pytest.fail)
    assert not hasattr(registration, "_find_spec")


def test_a_look_up_with_other_parameters_keeps_working(monkeypatch):
    known = ["CartPole"]

    def find(strict, *, ident):
        if str(ident).removeprefix("planmend/") not in known:
            raise NameNotFound(ident)
        return strict, ident

    monkeypatch.setattr(registration, "_find_spec", find)
    register_on_demand(known.append)
    for ident in ("CartPole", "planmend/Maze7Sparse"):
        assert registration._find_spec(True, ident=ident) == (True, ident)
    for ident in (7, "other/Maze7"):
        with pytest.raises(NameNotFound):
            registration._find_spec(True, ident=ident)


def test_a_users_own_id_is_not_read_as_a_name_of_the_grammar(monkeypatch):
    spec = registration.EnvSpec(
        "planmend/MazeOfMine-v0", "planmend.envs.grid.env:GridEnv", kwargs={"world": "Maze7"}
    )
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    assert gymnasium.make(spec.id).unwrapped.world.name == "Maze7"
