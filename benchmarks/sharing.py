"""False alarms, detection and recovery among other agents, and the speed of a shared world.

Give the number of seeds (default 5), and then any of `quiet`, `novel` and `speed`. The exit status
is 1 if an alarm comes with no exposure, or an exposure with no alarm at the same step.
"""

import sys
import time
from collections import Counter

import numpy as np

import planmend
from planmend import multi, run_trial

CRAFTING = ("Bow-v0", "Bow-v1", "Pogostick-v0", "Pogostick-v1")
QUIET = (
    (CRAFTING, {"rivals": "planner"}),
    (CRAFTING, {"rivals": "planner,random,random"}),
    (CRAFTING, {"partners": "planner"}),
    (CRAFTING, {"rivals": "planner,random", "supply": 1}),
    (("Mazes9", "HoleyGrid", "TinyMaze"), {"rivals": "planner,planner,random"}),
)
NOVEL = (
    ("Bow-v0", "breakincrease"),
    ("Bow-v0", "fence:medium"),
    ("Bow-v1", "extractincdec"),
    ("Bow-v1", "axetobreak:easy"),
    ("Bow-v1", "remapaction:easy"),
    ("Bow-v1", "firewall:hard"),
    ("Bow-v1", "addjump"),
    ("Pogostick-v1", "axe:easy"),
    ("Mazes9", "remapaction"),
)
RIVALS = "planner,random"
ROUNDS = 20_000


def quiet(seeds: range) -> int:
    alarms = 0
    for worlds, company in QUIET:
        trials = [run_trial(w, before=3, after=0, seed=s, **company) for w in worlds for s in seeds]
        episodes = [episode for trial in trials for episode in trial.episodes]
        percepts = [percept for episode in episodes for percept in episode.percepts[1:]]
        busy = sum(
            (later.company.before, later.company.after) != (earlier.state, later.state)
            for episode in episodes
            for earlier, later in zip(episode.percepts, episode.percepts[1:], strict=False)
        )
        alarms += (own := sum(len(episode.surprises) for episode in episodes))
        print(
            f"{worlds[0]}... {company}: {own} alarms in {len(episodes)} episodes, {len(percepts)} "
            f"steps, {busy} with others' changes; {dict(Counter(e.ending for e in episodes))}"
        )
    return alarms


def novel(seeds: range) -> int:
    misses = 0
    for world, novelty in NOVEL:
        tally = Counter[str]()
        for seed in seeds:
            common = {"before": 1, "seed": seed, "record": False, "scramble": True}
            trial = run_trial(world, novelty, rivals=RIVALS, **common)
            exposure, alarm = (
                next(
                    ((e.number, at) for e in trial.episodes if (at := getattr(e, key)) is not None),
                    None,
                )
                for key in ("exposed_at", "alarm_at")
            )
            misses += exposure != alarm
            tally.update(
                exposed=exposure is not None,
                alarmed_then=exposure is not None and exposure == alarm,
                recovered=bool(trial.recovered),
                solved=sum(episode.solved for episode in trial.after),
                blamed_others=any("other_agent" in str(r.edits) for r in trial.repairs),
            )
        print(f"{world} {novelty}, {len(seeds)} trials: {dict(tally)}")
    return misses


def speed(seeds: range) -> int:
    actions = np.random.default_rng(0).integers(4, size=(ROUNDS, 8)).tolist()
    single = planmend.make("Bow-v0", observation="lidar", max_steps=ROUNDS + 2)
    single.reset(seed=0)
    single.step(0)
    start = time.process_time()
    for chosen in actions:
        single.step(chosen[0])
    alone = ROUNDS / (time.process_time() - start)
    print(f"make: {alone:,.0f} steps a CPU second")
    for count in (2, 8):
        env = multi.parallel_env("Bow-v0", count, observation="lidar", max_steps=ROUNDS + 2)
        env.reset(seed=0)
        env.step(dict.fromkeys(env.agents, 0))
        start = time.process_time()
        for chosen in actions:
            env.step(dict(zip(env.agents, chosen, strict=False)))
        rate = count * ROUNDS / (time.process_time() - start)
        print(f"{count} agents: {rate:,.0f} agent steps a CPU second, {rate / alone:.2f} of make's")
    return 0


if __name__ == "__main__":
    count, *parts = sys.argv[1:] or ["5"]
    faults = sum(
        part(range(int(count)))
        for part in (quiet, novel, speed)
        if part.__name__ in parts or not parts
    )
    sys.exit(faults > 0)
