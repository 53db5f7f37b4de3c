import json
import random
import re

import pytest

from planmend.errors import InputError
from planmend.planning.matching import evaluate
from planmend.planning.reading import parse_domain, read_task
from planmend.planning.simulation import is_goal
from tests.planning.random_tasks import random_task, random_text, task_of
from tests.support import DATA

DOMAIN = """(define (domain post)
  (:types van place)
  (:predicates (at ?v - van ?p - place) (road ?a ?b - place) (lost ?v - van))
  (:functions (fuel ?v - van))
  (:derived (lost ?v - van) (not (exists (?p - place) (at ?v ?p))))
  (:action drive
    :parameters (?v - van ?a ?b - place)
    :precondition (and (at ?v ?a) (road ?a ?b))
    :effect (and (not (at ?v ?a)) (at ?v ?b) (decrease (fuel ?v) 1)))
  (:action wait :effect (and)))
"""
PROBLEM = """(define (problem monday) (:domain post)
  (:objects red - van home shop - place)
  (:init (at red home) (road home shop) (= (fuel red) 2))
  (:goal (at red shop)))
"""
REFUSED = [
    path.parent
    for path in sorted(DATA.glob("pddl-cases/*/expected.json"))
    if json.loads(path.read_text())["outcome"] == "error"
]
# What is replaced, by what (with ^ where the message must point), and what the message says.
FAULTS = [
    ("(road ?a ?b))", "(^raod ?a ?b))", "unknown predicate 'raod'; did you mean 'road'"),
    ("(road ?a ?b))", "(^road ?a))", "takes 2 arguments but has 1"),
    ("(road ?a ?b))", "(road ?a ^?c))", "unknown variable '?c'"),
    ("(road ?a ?b))", "(road ?a ^depot))", "unknown object 'depot'"),
    ("(road ?a ?b))", "(^preference p (road ?a ?b)))", "preferences are not supported"),
    ("(?v - van ?a", "(?v - ^vann ?a", "unknown type 'vann'"),
    ("(?v - van ?a", "(?v -  van ^?v", "?v is declared twice"),
    ("(:functions (fuel", "(:functions (^/) (fuel", "'/' is PDDL's own word"),
    (":precondition", "^:precondtion", "did you mean ':precondition'"),
    ("(:action wait", "(:action ^drive", "defined twice"),
    ("(:action wait", "^(:durative-action wait", "durative actions are not supported"),
    ("(:action wait", "^(:process wait", "PDDL+ processes are not supported"),
    ("(:types van", "(:types ^van - place place - van", "descend from each other"),
    ("(at ?v ?b)", "^(probabilistic 0.7 (at ?v ?b) 0.6 (and))", "add up to 1.3"),
    ("(:action wait :effect (and", "(:action ^w :parameters (?v) :effect (lost ?v", "is derived"),
    ("(:derived (lost ?v - van) (not (exists (?p - place) (at ?v ?p))))",
     "(:derived ^(lost ?v - van) (not (lost ?v)))", "its own negation"),
    ("(:functions (fuel ?v - van))", "^(:functions (fuel ?v - van)", "lacks a ')' before"),
    ("(:action drive", "^(:action drive (", "'(:action drive ...)' lacks a ')'"),
    ("1)))\n  (:action", "1))))\n  ^(:action", "a ')' before it is spare"),
    ("(at red home)", "(at red ^hom)", "unknown object 'hom'; did you mean 'home'"),
    ("(at red home)", "(at ^home red)", "'home' is of type place, but 'at' takes ?v - van"),
    ("(at red shop)", "(at red ^red)", "'red' is of type van"),
    ("(at red home)", "^(at 5 (road home shop))", "timed initial literals"),
    ("(at red home)", "(= (fuel red) 3) ^(= (fuel red) 4)", "two different values"),
    ("red) 2)", "red) ^1e999)", "not a finite number"),
    ("(:goal (at red shop))", "(:goal (and)) ^(:goal (and))", "a second :goal"),
]  # fmt: skip


@pytest.mark.parametrize(("old", "new", "cause"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_fault_is_named_at_its_line_and_column(old, new, cause):
    texts = {"domain": DOMAIN, "problem": PROBLEM}
    file = "domain" if old in DOMAIN else "problem"
    before, _, after = texts[file].replace(old, new, 1).partition("^")
    texts[file] = before + after
    with pytest.raises(InputError) as error:
        task_of(**texts)
    lines = before.split("\n")
    assert str(error.value).startswith(f"{file}:{len(lines)}:{len(lines[-1]) + 1}: ")
    assert cause in str(error.value)


@pytest.mark.parametrize("case", REFUSED, ids=lambda case: case.name)
def test_the_faulty_cases_are_refused_by_name(case):
    mentions = json.loads((case / "expected.json").read_text())["mentions"]
    with pytest.raises(InputError, match=rf"\.pddl:\d+:\d+: .*{mentions}"):
        read_task(case / "domain.pddl", case / "problem.pddl")


def test_swapped_files_are_recognised():
    with pytest.raises(InputError, match="give the domain first"):
        task_of(PROBLEM, DOMAIN)


def test_case_spacing_and_comments_change_nothing():
    def restyled(text, rng):
        gaps = [" ", "\t", "\r\n", " ; ünï (cöde\n"]
        words = re.findall(r"[()]|[^\s()]+", text)
        return "\ufeff" + "".join(rng.choice([w, w.upper()]) + rng.choice(gaps) for w in words)

    for seed in range(30):
        texts = [restyled(text, random.Random(seed)) for text in random_text(seed)]
        assert task_of(*texts) == random_task(seed), seed


def test_damaged_text_is_read_or_refused_with_a_place():
    refused = 0
    for seed in range(400):
        rng = random.Random(seed)
        texts = [re.findall(r"[()]|[^\s()]+", text) for text in random_text(seed % 20)]
        words = rng.choice(texts)
        place = rng.choice([i for i, word in enumerate(words) if word not in "()"])
        words[place] = rng.choice(["", "()", "(())", "-", "?", rng.choice(words)])
        try:
            task_of(*map(" ".join, texts))
        except InputError as error:
            assert re.match(r"(domain|problem):1:\d+: ", str(error))
            refused += 1
    assert refused > 200


def test_only_a_domain_written_for_pddlgym_may_lack_its_last_bracket(caplog):
    cut = DOMAIN.rstrip()[:-1]
    with pytest.raises(InputError, match="never closed"):
        parse_domain(cut)
    assert list(parse_domain(f"{cut} ; (:actions road)").operators) == ["drive", "wait"]
    assert "the last ')' is missing" in caplog.text


def test_an_inner_variable_hides_an_outer_one_and_captures_no_other():
    goal = "(exists (?x ?x_2) (and (p ?x_2) (exists (?x) (and (q ?x) (p ?x_2)))))"
    task = task_of(
        "(define (domain d) (:predicates (p ?a) (q ?a)))",
        f"(define (problem p) (:objects a b) (:init (and (p a) (q b))) (:goal {goal}))",
    )
    assert is_goal(task, task.init)


def test_a_long_sum_is_read():
    task = task_of(DOMAIN, PROBLEM[:-2] + f"(:metric minimize (+ {'(fuel red) ' * 3000})))")
    assert evaluate(task.metric, task.init, {}) == 6000


def test_nesting_is_limited_by_a_named_option(monkeypatch):
    def nested(depth):
        return PROBLEM.replace("(at red shop)", f"{'(not ' * depth}(at red home){')' * depth}")

    task = task_of(DOMAIN, nested(196))
    assert is_goal(task, task.init)
    with pytest.raises(InputError, match="PLANMEND_MAX_NESTING"):
        task_of(DOMAIN, nested(220))
    monkeypatch.setenv("PLANMEND_MAX_NESTING", "230")
    assert task_of(DOMAIN, nested(220)).goal != task.goal


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(:init", "(:init (not (at red home))", "both states and denies (at red home)"),
        ("red) 2)", "red) 2) (not (road home shop))", "both states and denies (road home shop)"),
        ("red) 2)", "red) 2) (not (= (fuel red) 2))", "both states and denies (= (fuel red) 2)"),
        ("(:goal", "(:length (:serial 3)) (:goal", "plan lengths are not supported"),
        ("(:action wait", "(:action wait :vars (?v)", ":vars is not supported"),
    ],
)
def test_contradictions_and_old_forms_are_refused_by_name(old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        task_of(DOMAIN.replace(old, new), PROBLEM.replace(old, new))


def test_denying_what_is_not_stated_changes_nothing():
    denying = PROBLEM.replace("(:init", "(:init (not (at red shop))")
    assert task_of(DOMAIN, denying).init == task_of(DOMAIN, PROBLEM).init
