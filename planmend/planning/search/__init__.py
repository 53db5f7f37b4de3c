"""The built-in planner, for classical and numeric tasks."""

from planmend.planning.search.portfolio import search

__all__ = ["search"]
