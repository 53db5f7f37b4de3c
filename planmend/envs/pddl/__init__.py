"""Any PDDL domain with its problems as a Gymnasium environment."""
