"""Fills in a domain's empty operators from recorded transitions."""

from planmend.detectors.learning.learner import learn, learn_file

__all__ = ["learn", "learn_file"]
