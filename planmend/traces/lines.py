"""A trace file as a stream of text, however it was saved."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from planmend.errors import InputError
from planmend.files import DEFAULT_MAX_FILE_MB, limit
from planmend.traces.facts import Misfit

_PIECE = 2**16
GZIP = b"\x1f\x8b"


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.line = 1
        """The line of the latest piece."""
        self.blamed: int | None = None
        """Where the thing that is being read began, if a reader has said so."""
        self._most_mb = limit("PLANMEND_MAX_FILE_MB", DEFAULT_MAX_FILE_MB)

    @property
    def place(self) -> str:
        return f"{self.path}:{self.blamed or self.line}"

    def pieces(self) -> Iterator[str]:
        """Yield the lines, and long ones in parts."""
        try:
            with self.path.open("rb") as file, _decoded(file) as text:
                is_new_line = False
                while piece := text.readline(_PIECE):
                    self.line += is_new_line
                    if "\0" in piece:
                        raise Misfit("not text; a trace is saved as UTF-8")
                    yield piece
                    is_new_line = piece.endswith("\n")
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise Misfit("the compressed trace is cut off or damaged after this line") from None
        except OSError as error:
            raise InputError(f"{self.path}: cannot be read: {error.strerror}") from None

    def check_size(self, characters: int) -> None:
        if characters > self._most_mb * 2**20:
            raise Misfit(
                f"one state takes over {self._most_mb} MB; PLANMEND_MAX_FILE_MB raises the limit"
            )


def _decoded(file: io.BufferedReader) -> IO[str]:
    data = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP) else file
    is_utf16 = data.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return io.TextIOWrapper(data, "utf-16" if is_utf16 else "utf-8-sig", errors="replace")
