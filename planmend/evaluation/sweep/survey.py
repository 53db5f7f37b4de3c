"""Tries an experiment's worlds, novelties and agents once each, before anything is stored.

So a typing error is reported at once, and is not taken for a pair that does not apply.
"""

import json
import re
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

from planmend.errors import InputError
from planmend.evaluation.generation import is_generated
from planmend.evaluation.sweep.experiment import Cell, Experiment
from planmend.evaluation.sweep.pools import Pool
from planmend.evaluation.sweep.processes import Job
from planmend.evaluation.sweep.store import Run, Skip

_PROBE = f"{__package__}.jobs:probe"
_LEAST_SECONDS = 120

Answer = Mapping[str, Any]


def survey(experiment: Experiment, pool: Pool) -> Run:
    questions: dict[tuple[str, str, str | None, str | None], str] = {}
    subjects: dict[Hashable, str] = {}
    for block in experiment.blocks:
        for cell in block.cells:
            name, world, novelty = cell.place
            seed = block.seeds[0]
            for agent in (None, *block.agents):
                questions[name, world, None, agent] = _question(
                    replace(cell, novelties=[]), seed, agent and experiment.agent_spec(agent)
                )
                subjects[name, world, None, agent] = f"agent {agent}" if agent else cell.world
            questions[name, world, novelty, None] = _question(cell, seed, None)
            subjects[name, world, novelty, None] = json.dumps(cell.novelties)
    answers = _ask(set(questions.values()), pool, max(experiment.trial_timeout, _LEAST_SECONDS))
    works = {subjects[pair] for pair, asked in questions.items() if not answers[asked]["refusal"]}
    skipped = []
    for pair, asked in questions.items():
        _, world, novelty, agent = pair
        if refusal := answers[asked]["refusal"]:
            # What another world accepts is well formed.
            is_misfit = answers[asked]["does_not_apply"] or subjects[pair] in works
            if not is_misfit or (novelty, agent) == (None, None):
                raise InputError(f"experiment {experiment.name}, world {world}: {refusal}")
            # A generator that finds nothing for one seed may well do for the next.
            if not any(map(is_generated, json.loads(asked)["setup"]["novelties"])):
                skipped.append(Skip(*pair, refusal))
    fit = [answers[asked] for asked in questions.values()]
    versions: dict[str, dict[str, None]] = {}
    for package, version in (item for answer in fit for item in answer["versions"].items()):
        versions.setdefault(package, {})[version] = None
    return Run(
        experiment,
        {package: " and ".join(sorted(found)) for package, found in versions.items()},
        {name: digest for answer in fit for name, digest in answer["files"].items()},
        {
            agent: answers[asked]["code"]
            for (*_, agent), asked in questions.items()
            if agent and "code" in answers[asked]
        },
        skipped,
    )


def _question(cell: Cell, seed: int, agent: str | None) -> str:
    setup = cell.setup(seed)
    # Generating takes as long as a trial, so one seed stands for all.
    setup["novelties"] = [
        re.sub(r":[0-9]+\b", ":0", novelty, count=1) if is_generated(novelty) else novelty
        for novelty in setup["novelties"]
    ]
    return json.dumps({"setup": setup, "agent": agent})


def _ask(questions: set[str], pool: Pool, seconds: float) -> dict[str, Answer]:
    jobs = ((asked, Job(_PROBE, json.loads(asked), seconds)) for asked in sorted(questions))
    answers = {}
    for outcomes in pool.run(jobs):
        for asked, outcome in outcomes:
            if outcome.death:
                question = json.loads(asked)
                agent, world = question["agent"], question["setup"]["world"]
                last_line = outcome.output.strip().rpartition("\n")[2]
                raise InputError(
                    f"{f'agent {agent}' if agent else world} cannot be loaded: "
                    f"its process {outcome.death}{f' after: {last_line}' if last_line else ''}"
                )
            answers[asked] = outcome.answer
    return answers
