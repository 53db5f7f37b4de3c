"""Tables as LaTeX that compiles and fits its page, whatever the names in it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from planmend.evaluation.plain_text import plain_text
from planmend.evaluation.report.tables import Table

_NEEDS = r"% Needs \usepackage[T1]{fontenc} and \usepackage{booktabs,graphicx}."
_ESCAPES = {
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
    "'": r"\textquotesingle{}",
    '"': r"\texttt{\char34}",
}
_SIGNS = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega "
    "pm leq geq neq approx infty"
)
_MATH = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ±≤≥≠≈∞", _SIGNS.split(), strict=True))
_ESCAPES |= {sign: f"$\\{name}$" for sign, name in _MATH.items()}
_MOST_ROWS_A_PAGE = 40
_MOST_WAITING_FLOATS = 16
_AT_MOST_A_LINE_WIDE = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def to_latex(tables: Iterable[Table], notes: Iterable[str]) -> str:
    lines = []
    for number, float_ in enumerate((part for table in tables for part in _floats(table)), 1):
        lines += ["", *float_, *[r"\clearpage"] * (number % _MOST_WAITING_FLOATS == 0)]
    remarks = (f"% {plain_text(note)}" for note in notes)
    return "\n".join([_NEEDS, *remarks, *_stand_ins("".join(lines)), *lines]) + "\n"


def _floats(table: Table) -> Iterator[list[str]]:
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    for first in range(0, len(table.rows), _MOST_ROWS_A_PAGE):
        yield [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{_escaped(table.title)}{' (continued)' * bool(first)}}}",
            _AT_MOST_A_LINE_WIDE,
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            _row(table.header),
            r"\midrule",
            *map(_row, table.rows[first : first + _MOST_ROWS_A_PAGE]),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]


def _stand_ins(text: str) -> Iterator[str]:
    """pdfLaTeX stops at a character that no package has set up, so those print their number."""
    for character in sorted(c for c in set(text) if not c.isascii()):
        name = rf"u8:\detokenize{{{character}}}\endcsname"
        number = f"{{[}}U+{ord(character):04X}{{]}}"
        yield rf"\ifcsname {name}\else\expandafter\gdef\csname {name}{{{number}}}\fi"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(_escaped, cells)) + r" \\"


def _escaped(text: str) -> str:
    characters = unicodedata.normalize("NFC", plain_text(text))
    # Two hyphens or commas would become one other sign.
    return re.sub(r"([-,])(?=\1)", r"\1{}", "".join(_ESCAPES.get(c, c) for c in characters))
