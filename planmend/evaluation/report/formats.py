"""Tables as CSV and Markdown. Whatever a name holds, it stays plain text in each."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from typing import Any

from planmend.evaluation.plain_text import plain_text
from planmend.evaluation.report.tables import Table

_FORMULA_STARTS = ("=", "+", "-", "@")
_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|&~$#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def to_csv(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    file, text = io.StringIO(), cache(_csv_text)
    csv.writer(file).writerows(
        [text(v) if type(v) is str else int(v) if type(v) is bool else v for v in row]
        for row in chain([columns], rows)
    )
    return file.getvalue()


def _csv_text(name: str) -> str:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    text = plain_text(name)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def to_markdown(tables: Iterable[Table], notes: Iterable[str]) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    parts = []
    for table in tables:
        rules = ["---"] * table.labels + ["---:"] * (len(table.header) - table.labels)
        # Figures are ours, and are left readable.
        rows = ([*map(_markdown, row[: table.labels]), *row[table.labels :]] for row in table.rows)
        lines = map(line, (map(_markdown, table.header), rules, *rows))
        parts += [f"### {_markdown(table.title)}", "\n".join(lines)]
    return "\n\n".join([*parts, *map(_markdown, notes)]) + "\n"


def _markdown(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", plain_text(text))
