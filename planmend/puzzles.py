"""The public names for writing puzzles and scoring agents on them. See docs/puzzles.md."""

from planmend.envs.puzzles.catalogue import find_puzzles
from planmend.envs.puzzles.generating import generate_puzzles
from planmend.envs.puzzles.shapes import ball, bar, box, jar, mirrored, polygon, sticks
from planmend.envs.puzzles.storage import save_puzzles
from planmend.evaluation.puzzles.folds import split
from planmend.evaluation.puzzles.running import evaluate
from planmend.evaluation.puzzles.scores import auccess

__all__ = [
    "auccess",
    "ball",
    "bar",
    "box",
    "evaluate",
    "find_puzzles",
    "generate_puzzles",
    "jar",
    "mirrored",
    "polygon",
    "save_puzzles",
    "split",
    "sticks",
]
