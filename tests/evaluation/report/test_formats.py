import csv
import html
import io
import re

import pytest
from markdown_it import MarkdownIt

from planmend.evaluation.report.formats import to_csv, to_markdown
from planmend.evaluation.report.latex import to_latex
from planmend.evaluation.report.tables import Table

NAMES = [
    "a|b", "*a* _b_ `c` ~~d~~", "<script>x</script> &amp;", "[a](b) ![c](d)", "back\\|slash\\",
    "_x_ tree_log", "50% #1 $x^2$ {a}", 'commas, "quotes"', "волк 狼",
]  # fmt: skip


@pytest.mark.parametrize("name", NAMES)
def test_markdown_shows_a_name_as_it_is(name):
    text = to_markdown([Table(name, [name, "x"], [[name, "1 [0, 2]"]], 1)], [name])
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    shown = re.findall(r"<(?:h3|th|td|p)\b[^>]*>([^<]*)</", page)
    assert list(map(html.unescape, shown)) == [name, name, "x", name, "1 [0, 2]", name]


def test_csv_keeps_names_and_numbers_and_disarms_formulas():
    values = [*NAMES, -1.5, "=1+1", "@x", "-a", "\t+b", "two\nlines\x1b"]
    rows = list(csv.reader(io.StringIO(to_csv(["name"], ([v] for v in values)))))
    expected = [*NAMES, "-1.5", "'=1+1", "'@x", "'-a", "' +b", "two lines "]
    assert rows == [[text] for text in ("name", *expected)]


def test_latex_escapes_every_sign_that_it_would_read():
    text = to_latex([Table("t", ["n"], [["[a]_b&c%d#$ \\input{x}^~\n--"]], 1)], ["a\nb"])
    assert (
        r"{[}a{]}\_b\&c\%d\#\$ \textbackslash{}input\{x\}"
        r"\textasciicircum{}\textasciitilde{} -{}- \\" in text.splitlines()
    )
    assert "% a b" in text.splitlines()


def test_latex_gives_other_scripts_a_stand_in_and_splits_long_tables():
    text = to_latex([Table("t", ["ε ≤ 狼 e\u0301"], [[str(n)] for n in range(41)], 1)], [])
    assert text.count(r"$\varepsilon$ $\leq$ 狼 é \\") == text.count(r"\begin{table}") == 2
    assert r"\gdef\csname u8:\detokenize{狼}\endcsname{{[}U+72FC{]}}" in text
    assert re.findall(r"^(\d+) \\\\$", text, re.MULTILINE) == list(map(str, range(41)))
