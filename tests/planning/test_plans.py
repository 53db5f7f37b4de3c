import pytest

from planmend import InputError
from planmend.planning.plans import read_plan


@pytest.mark.parametrize(
    "text",
    [
        "(go a b)\n(rest)\n; cost = 2 (unit cost)\n",
        "\ufeff( GO\tA  B ) ; first\r\n\r\n(rest )",
        "0.000: (go a b) [1.000]\n1.001: (rest) [0.001]",
        "step    0: GO A B\n        1: REST",
        "go a b (1)\nrest (1)",
        '{"status": "solved", "plan": ["(go a b)", "(rest)"]}',
    ],
)
def test_plans_read_as_planners_print_them(tmp_path, text):
    (tmp_path / "plan").write_bytes(text.encode())
    assert [str(line.step) for line in read_plan(tmp_path / "plan")] == ["(go a b)", "(rest)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(go a)\n(go a", "line 2: expected one step"),
        ("()", "line 1"),
        ("(go) (go)", "line 1"),
        ('{"plan": 3}', "must be a list"),
        ('{"plan": [', "not valid JSON"),
    ],
)
def test_a_wrong_plan_is_refused_with_its_line(tmp_path, text, message):
    (tmp_path / "plan").write_text(text)
    with pytest.raises(InputError, match=message):
        read_plan(tmp_path / "plan")
