"""Turns the steps of an abstract plan into actions, by search over the world's true rules."""
