"""Places in users' TOML files, for the messages that point to them."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from planmend.errors import InputError, NotApplicable
from planmend.files import read_text

FORMAT_VERSION = 1


class Fault(Exception):
    """A cause that does not yet know its place."""


class Lack(Fault):
    """The world has no item, group or action of some name."""


@dataclass(frozen=True)
class Source:
    file: str
    key: str = ""
    is_built_in: bool = False
    """Whether it is a built-in novelty, in which an unknown name cannot be a slip of the pen."""

    def at(self, *parts: str | int) -> "Source":
        """Go down by keys and list indexes; entries are shown counted from 1."""
        path = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in parts)
        return replace(self, key=(self.key + path).lstrip("."))

    def error(self, cause: str) -> InputError:
        return InputError(": ".join(filter(None, (self.file, self.key, cause))))

    def misfit(self, clause: str) -> NotApplicable:
        return NotApplicable(str(self.error(f"does not apply to this world, {clause}")))

    def lack(self, cause: str) -> InputError:
        """Return the error for something that a file needs and the world does not have."""
        return (
            self.misfit(f"which lacks a part: {cause}") if self.is_built_in else self.error(cause)
        )

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except Lack as lack:
            raise self.lack(str(lack)) from None
        except Fault as fault:
            raise self.error(str(fault)) from None


def read_toml(path: Path, source: Source, text: str | None = None) -> dict[str, Any]:
    """`text` stands in for the file's content."""
    try:
        data = tomllib.loads(read_text(path) if text is None else text)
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
