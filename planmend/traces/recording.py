"""Writes a trace as it happens. Each line is on disk at once, so a crash loses none."""

import json
from pathlib import Path
from typing import Any

from planmend.errors import InputError
from planmend.files import check_folder
from planmend.traces.json_lines import FORMAT, VERSION, header_of
from planmend.traces.tracker import Entry, Signatures


class Recorder:
    """It appends to a trace that exists, and refuses any other file that does."""

    def __init__(self, path: Path, actions: Signatures) -> None:
        check_folder(path.parent)
        if path.exists() and path.stat().st_size and not _ends_a_trace(path):
            raise InputError(f"{path}: exists and is not a whole trace, so it is not added to")
        self._path = path.absolute()
        self._known = set(actions)
        self._write({"format": FORMAT, "version": VERSION})

    def add(self, entry: Entry, with_objects: bool) -> None:
        line: dict[str, Any]
        if entry.action is None:
            state = entry.after.to_json()
            line = {"state": {k: v for k, v in state.items() if with_objects or k != "objects"}}
        else:
            line = {"action": [entry.action.name, *entry.action.args], "succeeded": entry.succeeded}
            line |= {} if entry.cost is None else {"cost": entry.cost}
            line |= {"ending": "death"} if entry.died else {}
            line |= {} if entry.is_evidence else {"objects": dict(entry.after.objects)}
            line |= entry.before.change_to(entry.after).to_json()
        if new := [name for name in entry.actions if name not in self._known]:
            self._known.update(new)
            line["signatures"] = {n: [[p.name, p.type] for p in entry.actions[n]] for n in new}
        self._write(line)

    def _write(self, line: dict[str, Any]) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(line) + "\n")
        except OSError as error:
            raise InputError(f"{self._path}: cannot be written: {error.strerror}") from None


def _ends_a_trace(path: Path) -> bool:
    if header_of(path).get("format") != FORMAT:
        return False
    with path.open("rb") as file:
        file.seek(-1, 2)
        return file.read() == b"\n"
