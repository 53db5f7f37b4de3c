import pytest

from planmend import InputError
from planmend.planning.plans import parse_plan, read_plan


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


FAST_DOWNWARD = """INFO     Running translator.
Parsing...
[t=0.003144s, 10412 KB] Solution found!
[t=0.003182s, 10412 KB] Actual search time: 0.000129s
go a b (3)
rest  (0)
[t=0.003207s, 10412 KB] Plan length: 2 step(s).
[t=0.003207s, 10412 KB] Plan cost: 3
Solution found.
"""
ENHSP = """Domain parsed
Problem parsed
h(I):4.0
Problem Solved

Found Plan:
0.0: (go a b)
1.0: (rest)

Plan-Length:2
Metric (Search):4.0
"""
METRIC_FF = """
ff: parsing domain file
domain 'CAMP' defined
 ... done.
Cueing down from goal distance:    2 into depth [1]
                                   0

ff: found legal plan as follows

step    0: GO A B
        1: REST
        2: REACH-GOAL
plan cost: 3.000000

time spent:    0.00 seconds instantiating 6 easy, 0 hard action templates
               0.00 seconds total time
"""
LOGS = {"Fast Downward": FAST_DOWNWARD, "ENHSP": ENHSP, "Metric-FF": METRIC_FF}


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_the_last_plan_is_found_in_a_planners_whole_output(log):
    earlier = log.replace("rest", "nap").replace("REST", "NAP")
    for text in (log, earlier + log):
        assert [str(line.step) for line in parse_plan(text)] == ["(go a b)", "(rest)"]


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_a_malformed_step_in_an_output_is_refused_with_its_line(log):
    number = next(n for n, line in enumerate(log.lower().split("\n"), 1) if "rest" in line)
    with pytest.raises(InputError, match=f"line {number}: expected one step"):
        parse_plan(log.replace("rest", "(rest").replace("REST", "(REST"))


@pytest.mark.parametrize(("planner", "log"), LOGS.items(), ids=LOGS)
def test_an_output_without_a_plan_is_refused(planner, log):
    with pytest.raises(InputError, match=f"output of {planner}, but it holds no plan"):
        parse_plan("\n".join(log.split("\n")[:3]))


def test_an_output_that_is_cut_off_inside_its_plan_is_refused():
    with pytest.raises(InputError, match="no complete plan"):
        parse_plan(ENHSP[: ENHSP.index("1.0:")])


def test_metric_ff_says_that_the_empty_plan_will_do():
    assert parse_plan("ff: goal can be simplified to TRUE. The empty plan solves it\n\n") == []
