"""Tables as CSV, Markdown and LaTeX. Whatever a name holds, it stays plain text in each."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from planmend.evaluation.plain_text import plain_text
from planmend.evaluation.report.tables import Table

_FORMULA_STARTS = ("=", "+", "-", "@")
_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|&~$#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    # After a row's end, a bracket or a star would be read as its argument.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
}
_MOST_ROWS_A_PAGE = 40


def to_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(map(_csv_field, columns))
    writer.writerows([_csv_field(row.get(column)) for column in columns] for row in rows)
    return file.getvalue()


def _csv_field(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    if not isinstance(value, str):
        return int(value) if isinstance(value, bool) else value
    text = plain_text(value)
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


def to_latex(tables: Iterable[Table], notes: Iterable[str]) -> str:
    lines = [r"% Needs \usepackage{booktabs,longtable}.", *(f"% {_latex(note)}" for note in notes)]
    for table in tables:
        columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
        caption = rf"\caption{{{_latex(table.title)}}}"
        head = [r"\toprule", _latex_row(table.header), r"\midrule"]
        body = [*map(_latex_row, table.rows), r"\bottomrule"]
        if len(table.rows) > _MOST_ROWS_A_PAGE:
            lines += ["", rf"\begin{{longtable}}{{{columns}}}", rf"{caption} \\", *head]
            lines += [r"\endhead", *body, r"\end{longtable}"]
        else:
            lines += ["", r"\begin{table}", r"\centering\small", caption]
            lines += [rf"\begin{{tabular}}{{{columns}}}", *head, *body]
            lines += [r"\end{tabular}", r"\end{table}"]
    return "\n".join(lines) + "\n"


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(map(_latex, cells)) + r" \\"


def _latex(text: str) -> str:
    escaped = "".join(_LATEX.get(character, character) for character in plain_text(text))
    return re.sub(r"-(?=-)", "-{}", escaped)
