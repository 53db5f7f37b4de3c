"""PDDL text as nested lists of words.

Keeping every word's place would triple the time for a large problem. So a file is first read
without places, and read again with them only if it has a fault.
"""

import logging
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import TypeAlias, TypeVar

from planmend.errors import InputError
from planmend.files import limit

Tree: TypeAlias = str | list["Tree"]
ResultT = TypeVar("ResultT")

DEFAULT_MAX_DEPTH = 200
_FRAMES_A_LEVEL = 30
_LOG = logging.getLogger(__name__)
_COMMENT = re.compile(r";[^\n]*")
_TOKEN = re.compile(r";[^\n]*|[()]|[^\s();]+")


class Fault(Exception):
    def __init__(self, where: Tree, cause: str) -> None:
        self.where = where
        self.cause = cause


class _Word(str):
    offset = 0


class _List(list[Tree]):
    offset = 0


def interpret(
    text: str, file: str, build: Callable[[list[Tree]], ResultT], may_lack_end: bool = False
) -> ResultT:
    """Return what `build` makes of the file's top-level forms.

    With `may_lack_end`, a file whose only fault is a missing last bracket gets a warning.
    """
    most_depth = limit("PLANMEND_MAX_NESTING", DEFAULT_MAX_DEPTH)
    text = text.removeprefix("\ufeff")
    try:
        return build(_plain_tree(text, most_depth))
    except Fault:
        pass
    if may_lack_end:
        with suppress(Fault):
            result = build(_plain_tree(f"{text}\n)", most_depth))
            _LOG.warning("%s: the last ')' is missing; read as if it were there", file)
            return result
    try:
        return build(_placed_tree(text, most_depth))
    except Fault as fault:
        offset = getattr(fault.where, "offset", 0)
        line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
        raise InputError(f"{file}:{line}:{column}: {fault.cause}") from None


def shown(tree: Tree) -> str:
    """Return a word, or how a list starts, for a message."""
    if isinstance(tree, str):
        return repr(str(tree)[:60])
    if not (tree and isinstance(tree[0], str)):
        return "a list"
    is_named = tree[0] == ":action" and len(tree) > 1 and isinstance(tree[1], str)
    return f"'({tree[0][:60]}{f' {tree[1][:60]}' if is_named else ''} ...)'"


def _plain_tree(text: str, most_depth: int) -> list[Tree]:
    words = _COMMENT.sub("", text).lower().replace("(", " ( ").replace(")", " ) ").split()
    current: list[Tree] = []
    outer: list[list[Tree]] = []
    deepest = 0
    for word in words:
        if word == "(":
            outer.append(current)
            current = []
            if len(outer) > deepest:
                deepest = len(outer)
                _allow_depth(deepest, most_depth, word)
        elif word != ")":
            current.append(word)
        elif outer:
            finished, current = current, outer.pop()
            current.append(finished)
        else:
            raise Fault(word, "unbalanced")
    if outer:
        raise Fault(current, "unbalanced")
    return current


def _placed_tree(text: str, most_depth: int) -> list[Tree]:
    open_lists = [_List()]
    for token in _TOKEN.finditer(text):
        if token[0] == "(":
            inner = _List()
            inner.offset = token.start()
            open_lists[-1].append(inner)
            open_lists.append(inner)
            _allow_depth(len(open_lists) - 1, most_depth, inner)
        elif not token[0].startswith(";"):
            word = _Word(token[0].lower())
            word.offset = token.start()
            if word != ")":
                open_lists[-1].append(word)
            elif len(open_lists) > 1:
                open_lists.pop()
            else:
                raise _surplus(open_lists[0], word)
    if len(open_lists) > 1:
        raise _unclosed(open_lists)
    return open_lists[0]


def _surplus(top: list[Tree], bracket: Tree) -> Fault:
    """Blame the first thing that was left outside, since the spare bracket is before it."""
    for before, stray in pairwise(top):
        if before[:1] == ["define"]:
            return Fault(stray, f"{shown(stray)} is outside (define ...); a ')' before it is spare")
    return Fault(bracket, "this ')' closes nothing")


def _unclosed(open_lists: list[_List]) -> Fault:
    """Blame the section that swallowed the next one, since brackets alone point at `define`."""
    for section in open_lists[1]:
        if isinstance(section, list) and (swallowed := _inner_section(section)):
            return Fault(section, f"{shown(section)} lacks a ')' before {shown(swallowed)}")
    return Fault(open_lists[-1], f"the '(' of {shown(open_lists[-1])} is never closed")


def _inner_section(tree: list[Tree]) -> Tree | None:
    for part in tree:
        if isinstance(part, list) and part:
            if isinstance(part[0], str) and part[0].startswith(":"):
                return part
            if found := _inner_section(part):
                return found
    return None


def _allow_depth(depth: int, most_depth: int, where: Tree) -> None:
    if depth > most_depth:
        raise Fault(where, f"nested over {most_depth} deep; PLANMEND_MAX_NESTING raises the limit")
    # Formulas are walked by recursion, here and wherever they are used.
    if depth * _FRAMES_A_LEVEL > sys.getrecursionlimit():
        sys.setrecursionlimit(most_depth * _FRAMES_A_LEVEL)
