"""Repair from steps that somebody else chose: a recorded trace, or a running executor."""
