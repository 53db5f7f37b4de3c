"""Change detection and parameter repair for continuous models. Nothing here knows a task."""

from planmend.detectors.continuous.findings import Estimate, Parameter, ParameterRepair
from planmend.detectors.continuous.selection import find_repair
from planmend.detectors.continuous.sequential import Alarm, ChangeDetector

__all__ = ["Alarm", "ChangeDetector", "Estimate", "Parameter", "ParameterRepair", "find_repair"]
