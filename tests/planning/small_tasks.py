"""Seeded random tasks that use every deterministic feature, and are small enough to exhaust."""

import random

from planmend.planning.reading import parse_domain, parse_task

OBJECTS = {"a": "box", "b": "box", "k": "tool"}
METRICS = (
    "",
    "(:metric minimize (total-cost))",
    "(:metric minimize (+ (total-time) (* 2 (total-cost))))",
)


def small_task(seed):
    rng = random.Random(seed)
    pick = rng.choice

    def atom(terms):
        return pick(
            [
                "(flag)",
                f"(p {pick(terms)})",
                f"(q {pick(terms)})",
                f"(r {pick(terms)} {pick(terms)})",
            ]
        )

    def number(terms):
        return pick(
            [
                "1",
                "2",
                "(x)",
                f"(n {pick(terms)})",
                f"(size {pick(terms)})",
                "(- (x) 1)",
                "(/ 2 (x))",
            ]
        )

    def condition(terms, depth=2):
        simple = [
            atom(terms),
            atom(terms),
            f"(not {atom(terms)})",
            f"(link {pick(terms)} {pick(terms)})",
            f"(= {pick(terms)} {pick(terms)})",
            f"(joined {pick(terms)} {pick(terms)})",
            f"(bare {pick(terms)})",
            f"(>= {pick(['(x)', f'(n {pick(terms)})'])} {pick('12')})",
            f"({pick(['<', '<=', '=', '>'])} {number(terms)} {number(terms)})",
        ]
        if depth == 0 or rng.random() < 0.6:
            return pick(simple)
        if rng.random() < 0.5:
            variable = f"?v{depth} - {pick(['box', 'object'])}"
            body = condition([*terms, f"?v{depth}"], depth - 1)
            return f"({pick(['exists', 'forall'])} ({variable}) {body})"
        parts = f"{condition(terms, depth - 1)} {condition(terms, depth - 1)}"
        return pick([f"(or {parts})", f"(imply {parts})", f"(not (and {parts}))"])

    def effect(terms, depth=1):
        if depth and rng.random() < 0.25:
            inner = [*terms, "?e"]
            return pick([
                f"(when {condition(terms, 1)} {effect(terms, 0)})",
                f"(forall (?e - box) (when {condition(inner, 1)} {effect(inner, 0)}))",
            ])  # fmt: skip
        return pick([atom(terms), atom(terms), f"(not {atom(terms)})", "(increase (total-cost) 2)"])

    def action(index):
        terms = ["?o", "k"]
        needed = atom(terms)
        # Each numeric effect comes with a bound, which keeps the state space finite.
        bound, update = pick([
            ("", ""),
            (needed, f"(not {needed})"),
            (needed, f"(not {needed}) (when (< (x) 3) (increase (x) 1))"),
            ("(< (x) 3)", "(increase (x) 1)"),
            ("(>= (x) 1) (< (n ?o) 2)", "(decrease (x) 1) (increase (n ?o) 1)"),
            ("", "(assign (n ?o) (size k))"),
        ])  # fmt: skip
        return f"""(:action do{index} :parameters (?o - {pick(["box", "object"])})
          :precondition (and {bound} {condition(terms) if rng.random() < 0.7 else ""})
          :effect (and {update} {effect(terms)} {effect(terms)}
            (increase (total-cost) {pick(["0", "1", "3", "(size ?o)", "(x)"])})))"""

    domain = f"""(define (domain small) (:types box tool) (:constants k - tool)
      (:predicates (flag) (p ?a) (q ?a) (r ?a ?b) (link ?a ?b) (joined ?a ?b) (bare ?a))
      (:functions (x) (n ?a) (size ?a) (total-cost))
      (:derived (joined ?a ?b) (or (r ?a ?b) (exists (?c) (and (joined ?a ?c) (link ?c ?b)))))
      (:derived (bare ?a) (not (exists (?b) (joined ?a ?b))))
      {" ".join(action(index) for index in range(4))})"""
    names = list(OBJECTS)
    init = [atom(names) for _ in range(4)] + [
        f"(link {pick(names)} {pick(names)})" for _ in range(3)
    ]
    init += [
        f"(= ({f} {o}) {pick('012')})" for f in ("n", "size") for o in names if rng.random() < 0.9
    ]
    problem = f"""(define (problem p) (:domain small) (:objects a b - box)
      (:init (= (x) {pick("01")}) {" ".join(init)})
      (:goal (and {condition(names)} {pick([atom(names), "(>= (x) 2)", "(>= (n a) 2)"])}))
      {pick(METRICS)})"""
    return parse_task(problem, parse_domain(domain))
