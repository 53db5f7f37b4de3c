"""Rewrites a task into one with the same plans that stricter tools accept."""
