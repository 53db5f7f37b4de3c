"""Analysis of control tasks: their PDDL, their time-energy profile, and its plots."""
