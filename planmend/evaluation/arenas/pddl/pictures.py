"""A PDDL state as a picture: the last step, and the facts that actions can change."""

from collections.abc import Collection
from typing import NamedTuple

from PIL import Image

from planmend.envs.grid.pictures.colors import AMBER, GREEN, INK, MUTED, RED, WHITE, Color, darker
from planmend.envs.grid.pictures.lettering import wrap, write
from planmend.percept import Percept
from planmend.planning.model import Action
from planmend.planning.state import Change, State
from planmend.planning.writer import write as write_formula
from planmend.planning.writer import write_fact, write_number

_WIDTH, _HEIGHT, _MARGIN = 720, 440, 20
_SIZE, _LINE = 14, 20
_FACTS_TOP, _COLUMNS = 176, 3
_ENDINGS = {"goal": ": the goal is reached", "time": ": out of steps"}


class Moment(NamedTuple):
    problem: str
    steps: int
    percept: Percept
    before: State | None = None
    action: Action | None = None


def draw_moment(moment: Moment, changing: Collection[str], title: str, note: str) -> Image.Image:
    image, room = Image.new("RGB", (_WIDTH, _HEIGHT), WHITE), _WIDTH - 2 * _MARGIN
    percept = moment.percept
    write(image, _MARGIN, _MARGIN, ", ".join(filter(None, (title, moment.problem))), 18, INK, room)
    verdict = "" if percept.succeeded else " failed"
    step = f"step {moment.steps}: {moment.action}{verdict}" if moment.action else "start"
    color = RED if verdict or percept.ending == "time" else GREEN if percept.ending else INK
    lines = [
        (f"goal {write_formula(percept.goal)}", MUTED),
        (step + _ENDINGS.get(percept.ending or "", ""), color),
        *((line, darker(AMBER, 0.3)) for line in wrap(note, _SIZE, room, 3)),
    ]
    for row, (text, color) in enumerate(lines):
        write(image, _MARGIN, 56 + row * (_LINE + 2), text, _SIZE, color, room)
    rows, width = (_HEIGHT - _FACTS_TOP - _MARGIN) // _LINE, room // _COLUMNS
    for index, (text, color) in enumerate(_facts(moment, changing, rows * _COLUMNS)):
        column, row = divmod(index, rows)
        left, top = _MARGIN + column * width, _FACTS_TOP + row * _LINE
        write(image, left, top, text, _SIZE, color, width - 8)
    return image


def _facts(moment: Moment, changing: Collection[str], most: int) -> list[tuple[str, Color]]:
    """If there is no room for all, those that the step changed come first."""
    state = moment.percept.state
    change = moment.before.change_to(state) if moment.before else Change()
    touched = change.added | change.deleted | change.values.keys()
    facts = {fact for fact in (*state.atoms, *state.values) if fact[0] in changing} | touched
    ranked = sorted(facts, key=lambda fact: (fact not in touched, fact))
    shown = ranked if len(ranked) <= most else ranked[: most - 1]
    lines = []
    for fact in sorted(shown):
        value = f" = {write_number(state.values[fact])}" if fact in state.values else ""
        if fact in change.deleted:
            lines.append((f"(not {write_fact(fact)})", RED))
        else:
            lines.append((write_fact(fact) + value, GREEN if fact in touched else INK))
    more = len(ranked) - len(shown)
    return lines + [(f"and {more} more", MUTED)] * (more > 0)
