"""Seeded changes to any grid world's rules, by the kinds of the novelty literature.

A kind is a function that fills in a `Draft` and returns one line about it. It reads only the
world's rules and what its plans do. Whether the result bites, and leaves the task solvable, is
for the caller to find out.
"""

from planmend.domains.mutation import actions, attributes, objects

KINDS = {"object": objects.KINDS, "attribute": attributes.KINDS, "action": actions.KINDS}
