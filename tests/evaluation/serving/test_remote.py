import json
import shlex
import socket
import sys

import psutil
import pytest
from typer.testing import CliRunner

from planmend import InputError, run_trial, write_artifacts
from planmend.cli import app
from planmend.evaluation.sweep import run_sweep
from tests.evaluation.serving.clients import scored
from tests.evaluation.sweeping import experiment, in_this_process, report_of
from tests.support import DATA

BAKERY = DATA / "repair-cases" / "unknown-action"
WALKER = """\
import json, os, socket, sys
assert sys.argv[1:] == [os.environ["PLANMEND_PORT"], os.environ["PLANMEND_SEED"]]
print("chatter")
stream = socket.create_connection(("127.0.0.1", int(sys.argv[1]))).makefile("rw")
reply = {}
while "finished" not in reply:
    print(json.dumps({"action": "Up", "alarm": "seed " + sys.argv[2]}), file=stream, flush=True)
    reply = json.loads(stream.readline())
open(__file__ + ".saved", "w").close()
"""


def command(tmp_path, source):
    (tmp_path / "my agent.py").write_text(source)
    words = [sys.executable, "-S", str(tmp_path / "my agent.py")]
    return f"exec:{shlex.join(words)} {{port}} {{seed}}"


def test_a_client_is_scored_with_its_alarms_at_the_steps_that_caused_them():
    def script(ask):
        assert ask("reset")["done"] is False
        assert "did you mean 'Left'" in ask(action="Lefty", alarm="lost with its request")["error"]
        assert "trial chooses" in ask(request="reset", seed=1)["error"]
        ask("Left")
        ask(action="Left", exploring=True, alarm="after one")
        assert ask("Left")["ending"] == "time"
        ask(request="reset", alarm="after three")
        ask("Right")
        assert ask(request="reset", repair="none really")["finished"]
        assert ask.replies.readline() == b""

    trial = scored(script, "Bow-v0", "breakincrease", before=1, after=1, max_steps=3)
    first, second = trial.episodes
    assert [(a.step, a.what) for a in first.surprises] == [(1, "after one"), (3, "after three")]
    assert (first.ending, first.exploring_steps, trial.failure) == ("time", 1, None)
    assert (second.ending, second.steps, second.alarm) == ("gave up", 1, False)
    assert trial.to_json()["repairs"] == [{"text": "none really"}]


def test_a_client_among_others_can_tell_its_own_doing_from_theirs():
    def script(ask):
        first = ask("state")["state"]
        for _ in range(5):
            ask("Wait")
        told = ask("state")
        company = told["company"]
        assert company["count"] == 1 and company["before"] == company["after"] != first
        assert "other_agent" in str(told["state"]["atoms"])
        assert "other_agent" not in str(company["without"]["atoms"])
        ask("reset")

    assert scored(script, "Bow-v0", rivals=1, before=1, after=0).failure is None


def test_a_scored_client_gets_no_more_than_a_percept():
    heard = []

    def script(ask):
        heard.extend(map(ask, ["info", "prior", "observation", "state", "problem", "Break"]))
        ask("reset")

    scored(script, "Bow-v0", "axetobreak:hard:iron", before=0, after=1, scramble=True)
    assert heard[-1]["info"].keys() == {"result", "step_cost", "interrupted"}
    for secret in ("axe", "iron", "Cannot break"):
        assert secret not in json.dumps(heard)


def test_the_originals_client_is_scored_though_it_never_resets():
    def script(client):
        assert [client.raw(b"Left")["done"] for _ in range(4)] == [False, True, False, True]

    trial = scored(script, "Bow-v0", before=2, after=0, max_steps=2)
    assert [episode.steps for episode in trial.episodes] == [2, 2] and trial.failure is None


@pytest.mark.parametrize("is_mended", [False, True])
def test_a_reported_domain_is_scored_and_written(tmp_path, is_mended):
    def script(ask):
        domain = ask("prior")["domain"]
        assert "domain:1:" in ask(request="report", domain="(define")["error"]
        if is_mended:
            domain = "\ufeff" + (BAKERY / "true.pddl").read_text().replace("\n", "\r\n")
        assert ask("(knead)")["info"]["result"] is False
        assert "takes 2 arguments" in ask("(walk)")["error"]
        assert ask(request="reset", domain=domain)["finished"]

    files = {"true_domain": BAKERY / "true.pddl", "problems": [BAKERY / "train-1.pddl"]}
    trial = scored(script, BAKERY / "believed.pddl", score=True, **files)
    assert trial.score["solving_share"] == is_mended
    write_artifacts(trial, tmp_path)
    assert ("(:action kx" in (tmp_path / "repaired.pddl").read_text()) == is_mended


@pytest.mark.parametrize(
    ("world", "options", "action", "parameter"),
    [
        ("DragRace", {}, [1], "cart.mass"),
        ("Puzzle", {"task": "pour:004"}, [0.03, 0.97, 0], "gravity"),
    ],
)
def test_vectors_and_mended_parameters(world, options, action, parameter):
    def script(ask):
        assert len(ask("info")["vector"]) == len(action)
        assert "one number for each" in ask(action=[*action, 0])["error"]
        assert ask(action=action)["info"]["result"]
        assert "error" in ask(request="report", parameters={parameter: -1})
        parameters = {**ask("prior")["parameters"], parameter: 123.5}
        assert ask(request="reset", parameters=parameters)["finished"]

    trial = scored(script, world, before=1, after=0, **options)
    files = trial.arena.documents(trial.model, trial.episodes[0].percepts[0])
    assert f'"{parameter}": 123.5' in "".join(files.values())


def test_a_client_that_vanishes_or_hangs_fails_its_trial():
    failure = scored(lambda ask: ask("Up"), "TinyMaze").failure
    assert (failure.kind, failure.step) == ("crashed", 1)
    assert failure.message == "the agent closed its connection before the trial was over"
    failure = scored(lambda ask: ask.replies.readline(), "TinyMaze", call_limit=1).failure
    assert failure.kind == "timeout" and "the agent made no move" in failure.message


def test_a_command_is_started_and_has_time_to_finish(tmp_path):
    arguments = ["--agent", command(tmp_path, WALKER), "--option", "max_steps=2", "--seed", "7"]
    result = CliRunner().invoke(app, ["trial", "TinyMaze", "--json", *arguments])
    assert result.exit_code == 0
    assert {alarm["what"] for alarm in json.loads(result.stdout)["surprises"]} == {"seed 7"}
    assert (tmp_path / "my agent.py.saved").exists()


def test_a_sweep_starts_the_command_for_each_trial(tmp_path):
    with in_this_process():
        agents = [command(tmp_path, WALKER)]
        run_sweep(experiment(tmp_path, agents=agents, seeds=[1, 2]), tmp_path / "out")
    trials = report_of(tmp_path / "out")["trials"]
    assert {trial["surprises"][0]["what"] for trial in trials} == {"seed 1", "seed 2"}


@pytest.mark.parametrize(
    ("source", "limit", "kind", "message"),
    [
        ("raise SystemExit(3)", 60, "crashed", "exited with status 3 before it connected"),
        ("import time; time.sleep(600)", 0.5, "timeout", "did not connect"),
    ],
)
def test_a_command_that_goes_wrong_is_not_left_running(tmp_path, source, limit, kind, message):
    before = set(psutil.Process().children())
    failure = run_trial("TinyMaze", agent=command(tmp_path, source), call_limit=limit).failure
    assert failure.kind == kind and message in failure.message
    assert set(psutil.Process().children()) <= before


def test_a_wrong_name_is_bad_input():
    with socket.create_server(("127.0.0.1", 0)) as ours:
        for agent, complaint in {
            f"tcp:{ours.getsockname()[1]}": "is in use",
            "tcp:99999": "write tcp:PORT",
            "exec:": "give a command",
            "exec:no-such-program-here": "is not found",
            "exec:java 'x": "no closing quotation",
        }.items():
            with pytest.raises(InputError, match=complaint):
                run_trial("TinyMaze", agent=agent)
