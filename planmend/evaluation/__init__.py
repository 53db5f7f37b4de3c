"""Joins agents to worlds: trials, their metrics and their files."""
