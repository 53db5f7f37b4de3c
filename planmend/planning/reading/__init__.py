"""Reads PDDL as people write it. Names are folded to lower case, and otherwise kept."""

import re
from dataclasses import replace
from pathlib import Path

from planmend.files import read_text
from planmend.planning.reading.domain import domain_from
from planmend.planning.reading.problem import task_from
from planmend.planning.reading.tokens import interpret
from planmend.planning.task import Domain, Task

__all__ = ["parse_domain", "parse_task", "read_domain", "read_task"]

_ACTIONS_COMMENT = re.compile(r";[ \t]*\(:actions\s([^()]*)\)", re.IGNORECASE)


def parse_domain(text: str, file: str = "domain") -> Domain:
    comment = _ACTIONS_COMMENT.search(text)
    if comment is None:
        return interpret(text, file, domain_from)
    # PDDLGym never looks for a domain's last bracket, so files written for it often have none.
    domain = interpret(text, file, domain_from, may_lack_end=True)
    names = comment[1].lower().replace(";", " ").split()
    return replace(domain, action_predicates=tuple(dict.fromkeys(names)))


def parse_task(text: str, domain: Domain, file: str = "problem") -> Task:
    return interpret(text, file, lambda tree: task_from(tree, domain))


def read_domain(path: Path) -> Domain:
    return parse_domain(read_text(path), str(path))


def read_task(domain: Path, problem: Path) -> Task:
    return parse_task(read_text(problem), read_domain(domain), str(problem))
