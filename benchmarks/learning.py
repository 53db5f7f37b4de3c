"""Learning AMLGym's 21 domains beside SAM and OffLAM: time, problems solved and false plans.

amlgym depends on PyTorch, so give it an environment of its own:

    python -m venv .venv-amlgym && .venv-amlgym/bin/pip install . amlgym==1.0.13
    .venv-amlgym/bin/python benchmarks/learning.py

Every learner gets the same emptied domain and the ten trajectories, and is timed from the files to
the PDDL text. Each learnt domain is put in one normal form, so that the order of its literals
cannot steer the planner. Results of planning are cached by content, so a run can be resumed.
"""

import argparse
import contextlib
import hashlib
import io
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from planmend.detectors.learning import learn_file
from planmend.planning.conversion import edited_text
from planmend.planning.formulas import substitute
from planmend.planning.plans import Step
from planmend.planning.reading import parse_domain, read_domain, read_task
from planmend.planning.simulation import validate
from planmend.planning.task import Operator
from planmend.planning.writer import write, write_domain

SEARCH = "let(hff,ff(),let(hcea,cea(),lazy_greedy([hff,hcea],preferred=[hff,hcea])))"
"""AMLGym's own configuration of Fast Downward."""
PAIRS = {"safe": "SAM", "default": "OffLAM"}
LEAST_SPEED_UP = 5
UNSOLVABLE, OUT_OF_TIME_OR_MEMORY = (10, 11, 12), (20, 21, 22, 23, 24, 232, 247)


def package_folder(name):
    spec = find_spec(name)
    if spec is None:
        sys.exit(f"{name} is not installed.\n\n{__doc__}")
    return Path(spec.origin).parent


def learners():
    from amlgym.algorithms import get_algorithm

    def peer(name):
        return lambda domain, traces: get_algorithm(name).learn(str(domain), list(map(str, traces)))

    return {
        "safe": lambda domain, traces: learn_file(domain, traces, safe=True)[0],
        "SAM": peer("SAM"),
        "default": lambda domain, traces: learn_file(domain, traces)[0],
        "OffLAM": peer("OffLAM"),
    }


def emptied(text, true):
    """Keep all but the operators' bodies. AMLGym's own routine loses the constants too."""
    operators = {name: Operator(operator.parameters) for name, operator in true.operators.items()}
    return edited_text(text, true, replace(true, operators=operators), {})


def normal_form(text, true):
    """Keep only the operators of a learnt domain, with the true parameters and sorted parts."""
    learnt, operators = parse_domain(text).operators, {}
    for name, real in true.operators.items():
        if name in learnt and learnt[name].effects:
            own = learnt[name]
            names = {a.name: b.name for a, b in zip(own.parameters, real.parameters, strict=True)}
            conditions, effects = (
                tuple(sorted({substitute(node, names) for node in nodes}, key=write))
                for nodes in (own.conditions, own.effects)
            )
            operators[name] = Operator(real.parameters, conditions, effects)
    return write_domain(replace(true, operators=operators))


def plan(domain, problem, seconds, cache):
    """Return a plan's lines, or why there is none. The limit is on processor time."""
    key = hashlib.sha256(f"{domain}{problem.read_text()}{SEARCH}{seconds}".encode()).hexdigest()
    entry = cache / f"{key[:32]}.json"
    if not entry.exists():
        # Some problems spell their domain's name otherwise, which Fast Downward refuses.
        name = re.search(r"\(:domain\s+([^\s)]+)", problem.read_text())[1]
        Path("domain.pddl").write_text(re.sub(r"\(domain \S+\)", f"(domain {name})", domain))
        Path("sas_plan").unlink(missing_ok=True)
        driver = package_folder("up_fast_downward") / "downward" / "fast-downward.py"
        limits = ["--overall-time-limit", f"{seconds}s", "--overall-memory-limit", "2G"]
        command = [sys.executable, driver, *limits, "domain.pddl", problem, "--search", SEARCH]
        run = subprocess.run(command, capture_output=True, text=True)
        if run.returncode == 0:
            result = [line for line in Path("sas_plan").read_text().splitlines() if line[0] == "("]
        elif run.returncode in (*UNSOLVABLE, *OUT_OF_TIME_OR_MEMORY):
            result = "no plan" if run.returncode in UNSOLVABLE else "limit"
        else:
            sys.exit(f"Fast Downward failed on {problem}:\n{run.stdout[-999:]}{run.stderr}")
        entry.write_text(json.dumps(result))
    return json.loads(entry.read_text())


def verdict(lines, true_path, problem):
    if isinstance(lines, str):
        return lines
    steps = [Step(name, tuple(args)) for name, *args in (s.strip("()").split() for s in lines)]
    return "solved" if validate(read_task(true_path, problem), steps).valid else "false"


def measure(name, data, learning, options):
    true_path = data / "domains" / f"{name}.pddl"
    true = read_domain(true_path)
    traces = sorted((data / "trajectories" / "learning" / name).iterdir())
    problems = sorted((data / "problems" / "solving" / name).iterdir())
    Path("empty.pddl").write_text(emptied(true_path.read_text(), true))
    for learner, learn in learning.items():
        started = time.process_time()
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            text = learn(Path("empty.pddl"), traces)
        seconds, domain = time.process_time() - started, normal_form(text, true)
        plans = (plan(domain, problem, options.seconds, options.cache) for problem in problems)
        score = Counter(verdict(p, true_path, q) for p, q in zip(plans, problems, strict=True))
        yield learner, Counter({**score, "seconds": seconds})


def row(title, scores):
    cells = (
        f"{s['solved']:>5} {s['false']:>3} {s['limit']:>3} {s['seconds']:>6.2f}" for s in scores
    )
    print(f"{title:<12}", *cells, sep=" |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("domains", nargs="*", help="by default, all that have trajectories")
    parser.add_argument("--seconds", type=int, default=4, help="for each problem; AMLGym gives 60")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache" / "planmend-amlgym")
    options = parser.parse_args()
    options.cache = options.cache.resolve()
    options.cache.mkdir(parents=True, exist_ok=True)
    data, learning = package_folder("amlgym") / "benchmarks", learners()
    names = options.domains or sorted(p.name for p in (data / "trajectories/learning").iterdir())
    totals = {learner: Counter() for learner in learning}
    print("Solved, false plans, out of time or memory; then processor seconds of learning.")
    print(f"{'':<12}", *(f"{learner:>20}" for learner in learning), sep=" |")
    # The peers write and delete `tmp` in the current folder.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in names:
            scores = dict(measure(name, data, learning, options))
            row(name, scores.values())
            for learner, score in scores.items():
                totals[learner].update(score)
    row("all", totals.values())
    targets = {"safe mode has no false plan": totals["safe"]["false"] == 0}
    for ours, peer in PAIRS.items():
        ratio = totals[peer]["seconds"] / totals[ours]["seconds"]
        targets[f"{ours} mode solves as many as {peer}"] = (
            totals[ours]["solved"] >= totals[peer]["solved"]
        )
        targets[f"{ours} mode is {ratio:.1f} times as fast as {peer}"] = ratio >= LEAST_SPEED_UP
    for target, is_met in targets.items():
        print("met:   " if is_met else "MISSED:", target)
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
