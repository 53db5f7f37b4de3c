"""Agents in other processes, over TCP. docs/serving.md has the protocol."""
