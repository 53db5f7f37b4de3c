"""Proposes when what is said to kill may not, for an agent that has no other way."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

from planmend.detectors.conjectures import conjectures
from planmend.detectors.findings import requiring
from planmend.detectors.judge import Judge
from planmend.detectors.language import Language
from planmend.detectors.mender import Mender
from planmend.detectors.monitor import Transition
from planmend.planning.formulas import TRUE, Formula, all_of, negate
from planmend.planning.model import Action, Behaviour, Case, Model

_MOST_GAMBLES = 24


def gambles(mender: Mender, model: Model) -> Iterator[Model]:
    """Yield the model as it would be if death were spared under a condition that no death met."""
    deaths = [t for t in mender.transitions() if t.observed.died]
    options: list[tuple[float, int, Case, Formula]] = []
    for action, case in [
        *((name, case) for name, b in model.actions.items() for case in b.cases),
        *((None, rule) for rule in model.after_rules),
    ]:
        if not case.fatal:
            continue
        behaviour = model.actions[action] if action else Behaviour("")
        judge = Judge(behaviour, mender.language)
        own = [t for t in deaths if t.action.name == action]
        if action is None:
            own = [Transition(t.observed.state, Action(""), t.observed) for t in deaths]
        pointed = judge.pointed(case)
        if own := judge.matching(pointed, own):
            found = islice(conjectures(judge.contrast(pointed, own)[0], 1), _MOST_GAMBLES)
            options += [(w, len(options) + i, case, all_of(c)) for i, (w, c) in enumerate(found)]
        else:
            options.append((0.0, len(options), case, TRUE))
    if unseen := [case for *_, case, mercy in options if mercy == TRUE]:
        yield _spared(model, dict.fromkeys(unseen, TRUE), mender.language)
    for *_, case, mercy in sorted(o for o in options if o[3] != TRUE)[:_MOST_GAMBLES]:
        yield _spared(model, {case: mercy}, mender.language)


def _spared(model: Model, mercies: Mapping[Case, Formula], language: Language) -> Model:
    actions = {}
    for name, behaviour in model.actions.items():
        cases: list[Case] = []
        for case in behaviour.cases:
            if case in mercies:
                pointed = language.pointed(case, behaviour.parameters)
                case = requiring(replace(pointed, fatal=False), mercies[case])
            cases.append(case)
        actions[name] = replace(behaviour, cases=tuple(cases))
    rules = tuple(
        requiring(language.pointed(rule), negate(mercies[rule])) if rule in mercies else rule
        for rule in model.after_rules
        if mercies.get(rule) != TRUE
    )
    return replace(model, actions=actions, after_rules=rules)
