"""Checks on the values of a description. Each refusal names the part and the key."""

import re
from collections.abc import Iterable, Mapping
from keyword import iskeyword
from math import inf
from numbers import Real
from typing import Any

from planmend.errors import InputError

LARGEST = 1e12
_RESERVED = ("time", "dt", "pi", "true", "false")


def number(
    name: str, value: object, least: float = -inf, most: float = inf, above: float = -inf
) -> float:
    """Return a value as a float, or refuse it by name."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputError(f"{name} must be a number, not {value!r:.60}")
    if value < -LARGEST or not value <= LARGEST:
        raise InputError(f"{name} must be a finite number within {LARGEST:g}, not {value!r:.60}")
    found = float(value)
    for is_wrong, wanted in (
        (found <= above, f"above {above:g}"),
        (found < least, f"at least {least:g}"),
        (found > most, f"at most {most:g}"),
    ):
        if is_wrong:
            raise InputError(f"{name} must be {wanted}, not {found:g}")
    return found


class Checked:
    """A frozen dataclass that checks its fields, and stores them in one form."""

    name: str

    @property
    def label(self) -> str:
        return f"{type(self).__name__.lower()} {self.name}".strip()

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.label}: {cause}")

    def _store(self, key: str, value: object) -> None:
        object.__setattr__(self, key, value)

    def _check_name(self) -> None:
        """Dots are for the names that nesting gives."""
        words = self.name.split(".") if isinstance(self.name, str) else [""]
        if not all(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", word) for word in words):
            raise self.error("a name has letters, digits and _, and starts with a letter")
        if self.name in _RESERVED or any(map(iskeyword, words)):
            raise self.error("this word has a meaning in expressions; choose another name")

    def _numbers(self, *keys: str, optional: bool = False, **limits: float) -> None:
        for key in keys:
            if not (optional and getattr(self, key) is None):
                self._store(key, number(f"{self.label}: {key}", getattr(self, key), **limits))

    def _typed(self, kind: type, wanted: str, *keys: str) -> None:
        for key in keys:
            if not isinstance(getattr(self, key), kind):
                raise self.error(f"{key} must be {wanted}, not {getattr(self, key)!r:.60}")

    def _flags(self, *keys: str) -> None:
        self._typed(bool, "true or false", *keys)

    def _listed(self, key: str, *kinds: type) -> None:
        """One entry may stand for a list of one."""
        given: Any = getattr(self, key)
        is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
        entries = tuple(given) if is_list else (given,)
        for entry in entries:
            if not isinstance(entry, kinds):
                wanted = " or ".join("name" if kind is str else kind.__name__ for kind in kinds)
                raise self.error(f"each of {key} must be of the kind {wanted}, not {entry!r:.60}")
        self._store(key, entries)
