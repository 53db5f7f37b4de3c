import csv
import html
import io
import re

import pytest
from markdown_it import MarkdownIt

from planmend.evaluation.report.formats import to_csv, to_latex, to_markdown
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
    rows = list(csv.reader(io.StringIO(to_csv(["name"], ({"name": v} for v in values)))))
    expected = [*NAMES, "-1.5", "'=1+1", "'@x", "'-a", "' +b", "two lines "]
    assert rows == [[text] for text in ("name", *expected)]


def test_latex_escapes_every_sign_that_it_would_read():
    text = to_latex([Table("t", ["n"], [["[a]_b&c%d#$ \\input{x}^~\n--"]], 1)], ["a\nb"])
    assert (
        r"{[}a{]}\_b\&c\%d\#\$ \textbackslash{}input\{x\}"
        r"\textasciicircum{}\textasciitilde{} -{}- \\" in text.splitlines()
    )
    assert "% a b" in text.splitlines()
