"""Seeded changes to any PDDL domain, by the kinds of the novelty literature.

`kinds.KINDS` has them by class. A kind is a function that edits a `Draft` and returns one line
about it. None adds a predicate or a function, so that an agent can state every change.
"""
