"""Proposes when what is said to kill may not, for an agent that has no other way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from planmend.detectors.conditions import Candidate, Contrast
from planmend.detectors.conjectures import clashes, untried
from planmend.detectors.findings import requiring
from planmend.detectors.judge import Judge
from planmend.detectors.language import Language
from planmend.detectors.mender import Mender
from planmend.detectors.monitor import Transition
from planmend.planning.formulas import TRUE, Formula, all_of, negate
from planmend.planning.model import Action, Behaviour, Case, Model

_MOST_CONDITIONS = 60


def best_gamble(
    mender: Mender, model: Model, route: Callable[[Model], Sequence[Action]]
) -> Sequence[Action]:
    """Return a plan that would work if death were spared under conditions that no death met.

    A life is dear, so the plan meets as many of those conditions as it can.
    """
    cases = [(name, case) for name, b in model.actions.items() for case in b.cases if case.fatal]
    cases += [("", rule) for rule in model.after_rules if rule.fatal]
    seen = {case: _deaths_by(case, action, mender) for action, case in cases}
    unproven = {case: TRUE for case, contrast in seen.items() if contrast is None}
    if unproven and (plan := route(_spared(model, unproven, mender.language))):
        return plan
    for case, deaths in seen.items():
        if deaths is None or not route(_spared(model, {case: TRUE}, mender.language)):
            continue
        best: Sequence[Action] = ()
        met: list[Candidate] = []
        for candidate in islice(untried(deaths), _MOST_CONDITIONS):
            if not clashes(candidate[0], met, deaths):
                mercy = all_of(deaths.formula(literal) for literal, _ in (*met, candidate))
                if plan := route(_spared(model, {case: mercy}, mender.language)):
                    best, met = plan, [*met, candidate]
        if best:
            return best
    return ()


def _deaths_by(case: Case, action: str, mender: Mender) -> Contrast | None:
    """An after-step rule, which has no action, reads the state that the step left."""
    deaths = [t for t in mender.transitions() if t.observed.died]
    if action:
        deaths = [t for t in deaths if t.action.name == action]
    else:
        deaths = [Transition(t.observed.state, Action(""), t.observed) for t in deaths]
    judge = Judge(mender.model.actions.get(action, Behaviour("")), mender.language)
    own = judge.matching(case, deaths)
    return judge.contrast(judge.pointed(case), own)[0] if own else None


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
