"""PDDL text as nested lists of words.

Keeping every word's place would triple the time for a large problem. So a file is first read
without places, and read again with them only if it has a fault.
"""

import re
import sys
from collections.abc import Callable
from typing import TypeAlias, TypeVar

from planmend.errors import InputError
from planmend.files import limit

Tree: TypeAlias = str | list["Tree"]
ResultT = TypeVar("ResultT")

DEFAULT_MAX_DEPTH = 200
_FRAMES_A_LEVEL = 30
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


def interpret(text: str, file: str, build: Callable[[list[Tree]], ResultT]) -> ResultT:
    """Return what `build` makes of the file's top-level forms."""
    most_depth = limit("PLANMEND_MAX_NESTING", DEFAULT_MAX_DEPTH)
    text = text.removeprefix("\ufeff")
    try:
        return build(_plain_tree(text, most_depth))
    except Fault:
        pass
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
    return f"'({tree[0][:60]} ...)'" if tree and isinstance(tree[0], str) else "a list"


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
                raise Fault(word, "this ')' closes nothing")
    if len(open_lists) > 1:
        raise Fault(open_lists[-1], f"the '(' of {shown(open_lists[-1])} is never closed")
    return open_lists[0]


def _allow_depth(depth: int, most_depth: int, where: Tree) -> None:
    if depth > most_depth:
        raise Fault(where, f"nested over {most_depth} deep; PLANMEND_MAX_NESTING raises the limit")
    # Formulas are walked by recursion, here and wherever they are used.
    if depth * _FRAMES_A_LEVEL > sys.getrecursionlimit():
        sys.setrecursionlimit(most_depth * _FRAMES_A_LEVEL)
