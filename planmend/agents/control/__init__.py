"""Controllers for physical tasks. Each gets the unchanged task once, and then only readings."""

from planmend.agents import AgentKind
from planmend.agents.control.baselines import FullPower, ImprovedPlotter, PlainPlotter, Selector
from planmend.agents.control.model_based import Oracle, Planner, Repairer
from planmend.agents.control.sarsa import Sarsa

CONTROLLERS = {
    "repair": AgentKind(Repairer, "Plans with its model, notices changes, and refits parameters"),
    "planner": AgentKind(Planner, "Orders the goals and trades time against energy; never mends"),
    "oracle": AgentKind(Oracle, "The planner, told the true parameters", is_told_the_rules=True),
    "full-power": AgentKind(FullPower, "Every motor at full power"),
    "sarsa": AgentKind(Sarsa, "Tabular SARSA, after a curriculum of ever further starts"),
    "plain-plotter": AgentKind(PlainPlotter, "Full power to the point, and then the pen"),
    "improved-plotter": AgentKind(ImprovedPlotter, "The plotter that cuts the power and coasts"),
    "n-dimensional": AgentKind(Selector, "Steers the selector to the object that lags most"),
}
