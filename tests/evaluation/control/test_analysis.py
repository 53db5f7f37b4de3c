import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from planmend.cli import app
from planmend.control import load_task
from planmend.evaluation.control.profile import Profile


def command(*words, status=0):
    result = CliRunner().invoke(app, [*map(str, words), "--json"])
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def test_the_profile_has_the_original_figures():
    race = Profile(load_task("DragRace"))
    assert (race.least_energy, race.coast_time, race.least_time) == pytest.approx(
        (750, 8.660, 5.408), abs=1e-3
    )
    assert [*map(race.energy, (race.least_time, 5, 6, 20))] == pytest.approx(
        [1107.8, 1250, 961.25, 750], abs=0.1
    )
    plotter = Profile(load_task("LockingPlotter"))
    assert (plotter.least_energy, plotter.power) == pytest.approx((759, 205))
    assert Profile(load_task("NDimensional", dimensions=7)).least_energy == pytest.approx(13 * 7)
    assert Profile(load_task("RotatingMotor")).to_json()["coast_time"] is None


def test_profile_draws_three_plots(tmp_path):
    answer = command(
        "profile", "DragRace", "--agent", "full-power", "--episodes", 3, "--out", tmp_path
    )
    assert [episode["time"] for episode in answer["episodes"]] == [6.628] * 3
    assert [Image.open(file).format for file in answer["files"]] == ["PNG"] * 3
    assert "not a control task" in command("profile", "Bow-v0", status=2)["error"]


def test_a_trial_reports_time_energy_and_the_mended_parameter(tmp_path):
    answer = command(
        "trial",
        "DragRace",
        "--novelty",
        "mass:1.25",
        "--before",
        1,
        "--after",
        2,
        "--out",
        tmp_path,
    )
    assert [episode["alarm"] for episode in answer["episodes"]] == [False, True, False]
    assert all(
        e["energy"] == pytest.approx(e["cost"]) and e["time"] > 6 for e in answer["episodes"]
    )
    changed = json.loads((tmp_path / "parameters.json").read_text())["changed"]
    assert changed == {"cart.mass": answer["repairs"][0]["estimates"][0]["value"]}


@pytest.mark.parametrize("world", ["MultiPlotter", "WhackAMole"])
def test_a_plan_for_the_export_solves_the_task(tmp_path, world):
    files = command("export", world, "--out", tmp_path)
    plan = command("plan", files["domain"], files["problem"], "--optimal")["plan"]
    if world == "MultiPlotter":
        assert [step.split()[0][-1] for step in plan] == ["2", "1", "3"]
    (tmp_path / "plan").write_text("\n".join(plan))
    assert command("execute", world, tmp_path / "plan")["solved"]
    (tmp_path / "plan").write_text(plan[0])
    assert command("execute", world, tmp_path / "plan", status=1)["ending"] == "plan ended"
