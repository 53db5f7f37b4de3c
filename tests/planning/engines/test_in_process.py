import json
import sys

import pytest
from typer.testing import CliRunner

from planmend import InputError
from planmend.cli import app
from planmend.planning.engines import catalogue, solve
from tests.planning.engines.contract import EngineContract, corridor
from tests.planning.engines.contract import leaves_nothing as leaves_nothing


class TestBuiltin(EngineContract):
    engine = "builtin"


class TestKairos(EngineContract):
    engine = "kairos"


def test_the_default_is_kairos_where_it_is_installed_and_no_proof_is_wanted(monkeypatch):
    assert [catalogue.default(optimal) for optimal in (False, True)] == ["kairos", "builtin"]
    monkeypatch.setitem(sys.modules, "kairos", None)
    assert catalogue.default(False) == "builtin"
    assert solve(corridor(3), timeout=60).cost == 3


def test_the_default_falls_back_when_kairos_fails_but_a_named_engine_does_not(monkeypatch):
    monkeypatch.setattr("planmend.planning.engines.kairos.write_problem", lambda task: "(")
    with pytest.raises(InputError, match="Kairos cannot read"):
        solve(corridor(3), timeout=60, engine="kairos")
    assert solve(corridor(3), timeout=60).cost == 3


@pytest.mark.parametrize(
    ("engine", "package", "command"),
    [
        ("enhsp", "up_enhsp", 'pip install ".[enhsp]"'),
        ("fast-downward", "up_fast_downward", 'pip install ".[fast-downward]"'),
        ("kairos", "kairos", "pip install kairos-planner"),
    ],
)
def test_a_missing_engine_gives_its_install_command(engine, package, command, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(InputError) as error:
        solve(corridor(1), timeout=1, engine=engine)
    assert str(error.value).endswith(command)
    listed = json.loads(CliRunner().invoke(app, ["list", "--json"]).stdout)["engines"]
    entry = next(entry for entry in listed if entry["name"] == engine)
    assert (entry["installed"], entry["install"]) == (False, command)


@pytest.mark.parametrize("timeout", [-1, float("nan"), float("inf")])
def test_a_timeout_must_be_a_number_of_seconds(timeout):
    with pytest.raises(InputError, match="timeout must be"):
        solve(corridor(1), timeout=timeout)
