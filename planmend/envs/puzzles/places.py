"""Where imported puzzles and simulated outcomes are kept."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """`PLANMEND_CACHE` moves it."""
    shared = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.environ.get("PLANMEND_CACHE") or f"{shared}/planmend").expanduser() / "puzzles"
