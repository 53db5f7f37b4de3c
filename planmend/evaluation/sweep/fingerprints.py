"""Digests of users' files, by which a changed world is known for a different experiment."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from planmend.errors import InputError
from planmend.files import read_text

_PACKAGE = Path(__file__).resolve().parents[2]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def digests(reads: Mapping[Path, str]) -> dict[str, str]:
    """Paths start from the experiment's folder if they can, so it may move. Ours are left out."""
    here = Path.cwd()
    return {
        (path.relative_to(here) if path.is_relative_to(here) else path).as_posix(): digest(text)
        for path, text in reads.items()
        if not (path.is_absolute() and path.resolve().is_relative_to(_PACKAGE))
    }


def changed_file(files: Mapping[str, str], folder: str) -> str | None:
    """Name one that is gone, or no longer has the text that it had."""
    for name, known in files.items():
        try:
            if digest(read_text(Path(folder, name))) != known:
                return name
        except InputError:
            return name
    return None
