"""The metrics of the NovelGridworlds paper. A metric with nothing to measure is None."""

from collections.abc import Sequence
from statistics import fmean

from planmend.evaluation.episodes import Episode


def reaction_performance(before: Sequence[Episode], after: Sequence[Episode]) -> float | None:
    """M1: an episode's mean cost after the novelty over that before. Under 1 is a gain."""
    baseline = fmean(episode.cost for episode in before) if before else 0
    return fmean(episode.cost for episode in after) / baseline if after and baseline else None


def steps_to_finish(after: Sequence[Episode]) -> float | None:
    """M2: the mean number of steps in the solved episodes after the novelty."""
    solved = [episode.steps for episode in after if episode.solved]
    return fmean(solved) if solved else None


def detected(after: Sequence[Episode]) -> bool:
    """M3: whether the agent reported a novelty."""
    return any(episode.alarm for episode in after)
