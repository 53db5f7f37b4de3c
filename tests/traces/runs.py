"""Runs in a true domain, written down as users would."""

import json
import random
from itertools import product

from planmend.planning.plans import Step
from planmend.planning.simulation import applicable, successor
from planmend.planning.writer import write_fact


def run(task, seed=0, length=60, failures=0.3):
    """Yield (step, the state after it, whether it succeeded) along a random walk.

    Each action is as likely as any other, and a failure is the same step where it does not apply.
    """
    rng, state = random.Random(seed), task.init
    steps = [
        Step(name, args)
        for name, operator in task.domain.operators.items()
        for args in product(*(state.objects.of_type(p.type) for p in operator.parameters))
    ]
    for _ in range(length):
        pool = steps if rng.random() < failures else applicable(task, state)
        if not pool:
            return
        name = rng.choice(sorted({step.operator for step in pool}))
        step = rng.choice([step for step in pool if step.operator == name])
        after = successor(task, state, step, rng)
        state = after or state
        yield step, state, after is not None


def facts(state):
    values = [f"(= {write_fact(fact)} {value})" for fact, value in state.values.items()]
    return [*sorted(map(write_fact, state.atoms)), *values]


def lines(task, **options):
    yield {"state": facts(task.init)}
    for step, state, succeeded in run(task, **options):
        yield {"action": str(step), "state": facts(state), "succeeded": succeeded}


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def trajectory(task, **options):
    parts = ["(:trajectory", f"(:state {' '.join(facts(task.init))})"]
    for step, state, _ in run(task, failures=0, **options):
        parts += [f"(:action {step})", f"(:state {' '.join(facts(state))})"]
    return "\n\n".join([*parts, ")\n"])
