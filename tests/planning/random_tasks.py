"""Seeded random PDDL text that uses every feature the reader takes."""

import random

from planmend.planning.reading import parse_domain, parse_task

_TYPES = ("thing", "tool", "place", "object", "(either tool place)")
_OBJECTS = {"hub": "place", "yard": "place", "3d": "thing", "axe_1": "tool"}
_PREDICATES = {"lit": 0, "p": 1, "is-q": 1, "fixed": 2, "r": 2}
_FUNCTIONS = {"fuel": 0, "load": 1}


class _Writer:
    def __init__(self, seed, numeric, chance):
        self.rng = random.Random(seed)
        self.numeric, self.chance = numeric, chance
        self.readable = dict(_PREDICATES)

    def several(self, make, least, most):
        return " ".join(make() for _ in range(self.rng.randint(least, most)))

    def applied(self, names, terms):
        name = self.rng.choice(list(names))
        return f"({' '.join([name, *self.rng.choices(terms, k=names[name])])})"

    def variables(self, terms, least, most):
        # Few names, so that inner quantifiers often hide outer ones.
        names = self.rng.sample(["?x", "?y", "?x_2"], self.rng.randint(least, most))
        return " ".join(f"{n} - {self.rng.choice(_TYPES)}" for n in names), [*terms, *names, *names]

    def expression(self, terms, depth):
        kind = self.rng.randrange(4 if depth else 2)
        if kind == 0:
            return self.rng.choice(["0", "1", "2", "0.5", "-3"])
        if kind == 1:
            return self.applied(_FUNCTIONS, terms)
        if kind == 2:
            return f"(- {self.expression(terms, depth - 1)})"
        operands = self.several(lambda: self.expression(terms, depth - 1), 2, 2)
        return f"({self.rng.choice('+-*/')} {operands})"

    def condition(self, terms, depth):
        kinds = ["atom", "atom", "negated", "negated", "="] + ["compare"] * self.numeric
        kinds += ["and", "or", "or", "not", "imply", "exists", "forall"] * (depth > 0)
        match kind := self.rng.choice(kinds):
            case "atom":
                return self.applied(self.readable, terms)
            case "negated":
                return f"(not {self.applied(self.readable, terms)})"
            case "=":
                return self.applied({"=": 2}, terms)
            case "compare":
                operands = self.several(lambda: self.expression(terms, 1), 2, 2)
                return f"({self.rng.choice(['<', '<=', '=', '>=', '>'])} {operands})"
            case "exists" | "forall":
                listed, terms = self.variables(terms, 1, 2)
                return f"({kind} ({listed}) {self.condition(terms, depth - 1)})"
        count = {"not": (1, 1), "imply": (2, 2)}.get(kind, (0, 3))
        return f"({kind} {self.several(lambda: self.condition(terms, depth - 1), *count)})"

    def effect(self, terms, depth):
        kinds = ["add", "add", "delete", "delete"] + ["update"] * self.numeric
        kinds += (["and", "when", "forall"] + ["chance"] * self.chance) * (depth > 0)
        atom = self.applied({n: a for n, a in _PREDICATES.items() if n != "fixed"}, terms)
        match self.rng.choice(kinds):
            case "add":
                return atom
            case "delete":
                return f"(not {atom})"
            case "update":
                verb = self.rng.choice(["increase", "decrease"])
                return f"({verb} {self.applied(_FUNCTIONS, terms)} {self.expression(terms, 1)})"
            case "and":
                return f"(and {self.several(lambda: self.effect(terms, depth - 1), 0, 3)})"
            case "when":
                return f"(when {self.condition(terms, 1)} {self.effect(terms, depth - 1)})"
            case "forall":
                listed, terms = self.variables(terms, 1, 1)
                return f"(forall ({listed}) {self.effect(terms, depth - 1)})"
        return f"(probabilistic 1/3 {self.effect(terms, 0)} 0.25 {self.effect(terms, depth - 1)})"

    def action(self, name):
        listed, terms = self.variables(["hub"], 0, 2)
        effects = self.several(lambda: self.effect(terms, 2), 1, 3)
        if self.numeric:
            verb = self.rng.choice(["assign", "scale-up", "scale-down"])
            effects += f" ({verb} (gauge) 2) (increase (total-cost) {self.rng.randint(0, 3)})"
        return (
            f"(:action {name} :parameters ({listed})\n"
            f" :precondition {self.condition(terms, 2)}\n :effect (and {effects}))"
        )

    def domain(self):
        functions = "(:functions (fuel) (gauge) (load ?a) (total-cost) - number)"
        sections = [
            "(:requirements :adl :derived-predicates)",
            "(:types tool - thing thing place)",
            "(:constants hub - place)",
            "(:predicates (lit) (p ?a) (is-q ?a) (fixed ?a ?b) (r ?a ?b) (near ?a ?b) (top ?a))",
            *[functions] * self.numeric,
        ]
        if self.rng.random() < 0.5:
            base = self.condition(["hub", "?a", "?b"], 1)
            step = "(exists (?c) (and (r ?a ?c) (near ?c ?b)))"
            sections.append(f"(:derived (near ?a ?b) (or {base} {step}))")
            self.readable["near"] = 2
            sections.append(f"(:derived (top ?a) {self.condition(['hub', '?a'], 2)})")
            self.readable["top"] = 1
        sections += map(self.action, ["go", "p", "take-it_2"])
        self.rng.shuffle(sections)
        return "(define (domain mixed)\n{})".format("\n".join(sections))

    def problem(self):
        names = list(_OBJECTS)
        init = self.several(lambda: self.applied(_PREDICATES, names), 0, 12)
        if self.numeric:
            loads = (f"(= (load {n}) {self.rng.randint(0, 3)})" for n in self.rng.sample(names, 3))
            init += f" (= (fuel) 2) (= (gauge) 1) {' '.join(loads)}"
        sections = [
            "(:domain mixed)",
            "(:objects yard - place 3d - thing axe_1 - tool)",
            f"(:init {init})",
            f"(:goal {self.condition(names, 2)})",
            *["(:metric minimize (total-cost))"] * self.numeric,
        ]
        self.rng.shuffle(sections)
        return f"(define (problem one) {' '.join(sections)})"


def random_text(seed, numeric=True, chance=True):
    writer = _Writer(seed, numeric, chance)
    return writer.domain(), writer.problem()


def random_task(seed, numeric=True, chance=True):
    return task_of(*random_text(seed, numeric, chance))


def task_of(domain, problem):
    return parse_task(problem, parse_domain(domain))
