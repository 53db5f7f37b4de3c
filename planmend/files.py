"""Reading text as people save it, and writing files that are never left half done."""

import codecs
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from planmend.errors import InputError

DEFAULT_MAX_FILE_MB = 64

_reads: ContextVar[dict[Path, str] | None] = ContextVar("reads", default=None)


def limit(variable: str, default: int) -> int:
    """Return a size limit, which the environment variable may change."""
    text = os.environ.get(variable, str(default))
    if not text.isdecimal():
        raise InputError(f"{variable} must be a whole number, not {text!r}")
    return int(text)


def read_text(path: Path) -> str:
    """Return a file's text with no byte-order mark and with plain newlines."""
    most_mb = limit("PLANMEND_MAX_FILE_MB", DEFAULT_MAX_FILE_MB)
    try:
        with path.open("rb") as file:
            data = file.read(most_mb * 2**20 + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > most_mb * 2**20:
        raise InputError(f"{path}: larger than {most_mb} MB; PLANMEND_MAX_FILE_MB raises the limit")
    text = _decode(data, path).replace("\r\n", "\n").replace("\r", "\n")
    if (reads := _reads.get()) is not None:
        reads[path] = text
    return text


@contextmanager
def recording_reads() -> Iterator[dict[Path, str]]:
    """Collect the text of each file that is read meanwhile. An outer collection gets them too."""
    reads: dict[Path, str] = {}
    token = _reads.set(reads)
    try:
        yield reads
    finally:
        _reads.reset(token)
        if (outer := _reads.get()) is not None:
            outer.update(reads)


def _decode(data: bytes, path: Path) -> str:
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError:
        # Names are ASCII in all our formats, so a legacy code page can only touch prose.
        text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError(f"{path}: not a text file; save it as UTF-8")
    return text


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be written to, before any work is done for it."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest}: is a file, but a folder is needed")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"{nearest}: cannot be written: permission denied")


def write_files(folder: Path, contents: Mapping[str, str | bytes]) -> list[Path]:
    """Write the named files. None replaces an older one until all are safely on disk."""
    check_folder(folder)
    drafts = {folder / name: folder / f".{name}.{os.getpid()}.part" for name in contents}
    target = folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for (target, draft), content in zip(drafts.items(), contents.values(), strict=True):
            if target.is_dir():
                raise InputError(f"{target}: is a folder, but a file is to be written there")
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
        for target, draft in drafts.items():
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{target}: cannot be written: {error.strerror}") from None
    finally:
        for draft in drafts.values():
            if os.path.lexists(draft):
                draft.unlink()
    return list(drafts)
