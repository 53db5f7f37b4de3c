"""These need a JDK on the PATH."""

import shlex
import subprocess

from planmend import run_trial
from tests.evaluation.serving.clients import served
from tests.support import EXAMPLES

CLIENT = str(EXAMPLES / "Bowyer.java")


def test_it_crafts_bows_in_a_served_world_with_fences():
    with served("Bow-v0", "fence:hard") as server:
        printed = subprocess.check_output(
            ["java", CLIENT, str(server.port)], text=True, timeout=300
        )
    assert printed.count("crafted a bow") == 3


def test_a_trial_scores_it_and_its_alarm():
    agent = f"exec:java {shlex.quote(CLIENT)} {{port}}"
    trial = run_trial("Bow-v1", ["breakincrease"], agent=agent, before=2, after=3, call_limit=300)
    assert trial.failure is None and trial.recovered
    assert all(episode.solved for episode in trial.episodes)
    assert [episode.alarm for episode in trial.episodes] == [False, False, True, True, True]
    assert trial.after[0].alarm_at == trial.after[0].exposed_at
