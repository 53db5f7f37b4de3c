"""Seeded changes to any PDDL domain, by the kinds of the novelty literature."""
