"""Many trials from one experiment file, kept as they end. docs/experiments.md is the manual."""

from planmend.evaluation.sweep.running import run_sweep

__all__ = ["run_sweep"]
