"""Places in users' TOML files, for the messages that point to them."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from planmend.errors import InputError
from planmend.files import read_text

FORMAT_VERSION = 1


class Fault(Exception):
    """A cause that does not yet know its place."""


@dataclass(frozen=True)
class Source:
    file: str
    key: str = ""

    def at(self, *parts: str | int) -> "Source":
        """Go down by keys and list indexes; entries are shown counted from 1."""
        path = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in parts)
        return Source(self.file, (self.key + path).lstrip("."))

    def error(self, cause: str) -> InputError:
        return InputError(": ".join(filter(None, (self.file, self.key, cause))))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            raise self.error(str(fault)) from None


def read_toml(path: Path, source: Source) -> dict[str, Any]:
    try:
        data = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        hint = "; a grid world is needed here, not PDDL" * (path.suffix.lower() == ".pddl")
        raise source.error(f"not valid TOML: {error}{hint}") from None
    except RecursionError:
        raise source.error("nested too deeply") from None
    version = data.pop("version", FORMAT_VERSION)
    if version != FORMAT_VERSION or isinstance(version, bool):
        raise source.at("version").error(
            f"this planmend reads version {FORMAT_VERSION}, not {version!r}"
        )
    return data
