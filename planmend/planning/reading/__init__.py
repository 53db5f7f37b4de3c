"""Reads PDDL as people write it. Names are folded to lower case, and otherwise kept."""

from pathlib import Path

from planmend.files import read_text
from planmend.planning.reading.domain import domain_from
from planmend.planning.reading.problem import task_from
from planmend.planning.reading.tokens import interpret
from planmend.planning.task import Domain, Task

__all__ = ["parse_domain", "parse_task", "read_domain", "read_task"]


def parse_domain(text: str, file: str = "domain") -> Domain:
    return interpret(text, file, domain_from)


def parse_task(text: str, domain: Domain, file: str = "problem") -> Task:
    return interpret(text, file, lambda tree: task_from(tree, domain))


def read_domain(path: Path) -> Domain:
    return parse_domain(read_text(path), str(path))


def read_task(domain: Path, problem: Path) -> Task:
    return parse_task(read_text(problem), read_domain(domain), str(problem))
