"""How the registry finds this family."""

from planmend.envs.family import Family
from planmend.envs.puzzles.novelties import NOVELTIES

_ABOUT = "Add a ball so that two bodies come to touch; `planmend puzzles list` shows the tasks"

FAMILY = Family(
    "puzzles",
    claims=lambda world, options: world == "Puzzle",
    env="planmend.envs.puzzles.env:PuzzleEnv",
    names=lambda: ["Puzzle"],
    worlds=lambda: [{"name": "Puzzle", "about": _ABOUT}],
    novelties=lambda: [
        {
            "name": name,
            "about": novelty.about,
            "classes": ["attribute"],
            "types": ["continuous"],
            "difficulties": [],
            "arguments": {},
        }
        for name, novelty in NOVELTIES.items()
    ],
)
