"""Tells a mender's result as repairs that a person can check: edits, a PDDL diff, evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Any

from planmend.detectors.edits import Edit
from planmend.detectors.mender import Mender
from planmend.detectors.monitor import Transition, explains
from planmend.planning.export import as_operator, named_after_rules, named_cases
from planmend.planning.model import Behaviour, Case
from planmend.planning.writer import operator_lines, write_number

_AFTER_EVERY_ACTION = "after every action"


@dataclass(frozen=True)
class Repair:
    subject: str
    """An action's name, or `after every action`."""
    edits: tuple[Edit, ...]
    diff: tuple[str, ...]
    """Lines of PDDL that start with a space, `+` or `-`."""
    evidence: tuple[Transition, ...]
    """The transitions that the model would get wrong without this repair."""
    unexplained: tuple[Transition, ...] = ()
    """Those that it still gets wrong."""

    def to_json(self) -> dict[str, Any]:
        return {
            "subject": self.subject,
            "edits": [{"kind": edit.kind, "detail": edit.detail} for edit in self.edits],
            "diff": "\n".join(self.diff),
            "evidence": [str(transition) for transition in self.evidence],
            "unexplained": [str(transition) for transition in self.unexplained],
        }


def repairs_of(mender: Mender) -> list[Repair]:
    return [*_action_repairs(mender), *_rule_repairs(mender)]


def _action_repairs(mender: Mender) -> Iterator[Repair]:
    rules = mender.model.after_rules
    for name, found in mender.fits.items():
        original = mender.prior.actions.get(
            name, Behaviour(name, (), 0, found.behaviour.parameters)
        )
        evidence = mender.evidence[name]
        unexplained = [t for t in evidence if not explains(found.behaviour, rules, t)]
        wrong = [t for t in evidence if not explains(original, rules, t) and t not in unexplained]
        if unexplained or (found.edits and not (found.behaviour.is_inert and original.is_inert)):
            before = _behaviour_lines(name, original) if original.cases else []
            diff = _diff(before, _behaviour_lines(name, found.behaviour))
            yield Repair(name, found.edits, diff, tuple(wrong), tuple(unexplained))


def _rule_repairs(mender: Mender) -> Iterator[Repair]:
    model = mender.model
    before = named_after_rules(mender.prior.after_rules)
    after = named_after_rules(model.after_rules)
    changes = [(name, rule, True) for name, rule in after.items() if rule not in before.values()]
    changes += [(name, rule, False) for name, rule in before.items() if rule not in after.values()]
    for name, rule, is_new in changes:
        undone = (
            [r for r in model.after_rules if r != rule] if is_new else [*model.after_rules, rule]
        )
        evidence = tuple(
            t
            for t in mender.transitions()
            if explains(model.actions[t.action.name], model.after_rules, t)
            and not explains(model.actions[t.action.name], undone, t)
        )
        lines = _case_lines(name, rule, ":event")
        diff = _diff([], lines) if is_new else _diff(lines, [])
        edit = Edit("add rule" if is_new else "drop rule", name)
        yield Repair(_AFTER_EVERY_ACTION, (edit,), diff, evidence)


def _behaviour_lines(action: str, behaviour: Behaviour) -> list[str]:
    lines = []
    for name, case in named_cases(action, behaviour).items():
        lines += _case_lines(name, replace(case, parameters=behaviour.parameters + case.parameters))
    return [*lines, f"; otherwise {action} fails, at cost {write_number(behaviour.failure_cost)}"]


def _case_lines(name: str, case: Case, keyword: str = ":action") -> list[str]:
    remarks = {
        "; this counts as a failure": not case.succeeds,
        "; this is fatal": case.fatal,
        f"; this happens with probability {write_number(case.chance)}": case.chance < 1,
    }
    return [*filter(remarks.get, remarks), *operator_lines(name, as_operator(case), keyword)]


def _diff(before: Sequence[str], after: Sequence[str]) -> tuple[str, ...]:
    lines: list[str] = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        lines += [f"{' ' if tag == 'equal' else '-'}{line}" for line in before[start:end]]
        lines += [f"+{line}" for line in after[new_start:new_end] if tag != "equal"]
    return tuple(lines)
