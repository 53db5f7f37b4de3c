"""The lifted model and state, their PDDL, and planning on it."""
