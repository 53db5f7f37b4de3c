"""The baseline that is given the true rules."""

from planmend.agents.planner import PlannerAgent


class OracleAgent(PlannerAgent):
    """It spends longer on each plan, which is then optimal wherever the search can finish."""

    _thorough = True
