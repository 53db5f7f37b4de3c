"""Small puzzles that several test modules share."""

import numpy as np

from planmend.envs.puzzles.puzzle import Puzzle
from planmend.puzzles import ball, bar, box
from planmend.rigid.actions import actions_of
from planmend.rigid.scene import Scene

FLOOR = box("purple", 0, 0, 256, 5)
KNOCK, MISS = (92, 200, 16), (220, 200, 10)
"""Balls that solve the shelf, and that touch nothing on it."""


def shelf(rng=None):
    """Knock the green ball off its shelf."""
    x = rng.uniform(90, 110) if rng else 100
    return [FLOOR, bar("black", (60, 100), (140, 100), 4), ball("green", x, 112, 10)]


def puzzle(bodies=None, balls=1, task="shelf:000"):
    return Puzzle(task, Scene(tuple(bodies or shelf())), balls)


def action(*balls):
    return actions_of(np.array([balls], float))[0]
