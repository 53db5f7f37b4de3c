"""The kinds of novelty for PDDL domains, by class."""

from planmend.planning.mutation import actions, attributes, objects

KINDS = {"object": objects.KINDS, "attribute": attributes.KINDS, "action": actions.KINDS}
