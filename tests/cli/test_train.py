import json
import shutil

from typer.testing import CliRunner

from planmend.cli import app
from tests.support import DATA

SAMPLE = DATA / "formats" / "v1" / "training"


def report(folder, *more):
    return CliRunner().invoke(app, ["report", str(folder), *more])


def test_report_shows_a_training_of_version_1_without_the_extra():
    stored = json.loads((SAMPLE / "results.json").read_text())
    assert json.loads(report(SAMPLE, "--json").stdout) == stored | {"out": str(SAMPLE)}
    assert "TinyMaze" in report(SAMPLE).stdout


def test_report_refuses_a_training_that_is_damaged_or_unfinished(tmp_path):
    results = shutil.copytree(SAMPLE, tmp_path / "out") / "results.json"
    results.write_text(results.read_text().replace('"runs"', '"rusn"'))
    damaged = report(results.parent)
    results.unlink()
    unfinished = report(results.parent)
    assert (damaged.exit_code, unfinished.exit_code) == (2, 2)
    assert "rusn" in damaged.stderr and "again to finish" in unfinished.stderr
