"""A sweep's results as tables, plots and a page. docs/experiments.md is the manual."""

from planmend.evaluation.report.building import write_report

__all__ = ["write_report"]
