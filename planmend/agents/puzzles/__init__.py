"""Agents for the physical puzzles: those that simulate, and those that rank a list of actions."""

from planmend.agents import AgentKind
from planmend.agents.puzzles.model_based import MendingAgent, OracleAgent, SimulatingAgent
from planmend.agents.puzzles.rankers import Memory, ObjectRandom, OnlineMemory, Random
from planmend.agents.puzzles.scoring import Dqn, OnlineDqn

PUZZLE_AGENTS = {
    "repair": AgentKind(MendingAgent, "Simulates in its own physics, and mends that as it goes"),
    "planner": AgentKind(SimulatingAgent, "Simulates in its own physics, and never mends that"),
    "oracle": AgentKind(OracleAgent, "Simulates in the true physics", is_told_the_rules=True),
}
RANKERS = {
    "rand": AgentKind(Random, "Tries the list of random actions in order"),
    "oorand": AgentKind(ObjectRandom, "Tries only those over or under a body that can move"),
    "mem": AgentKind(Memory, "Tries first what solved the most training tasks"),
    "mem-o": AgentKind(OnlineMemory, "As mem, and also counts the test tasks so far"),
    "dqn": AgentKind(Dqn, "Ranks actions with a network that sees the raster"),
    "dqn-o": AgentKind(OnlineDqn, "As dqn, and also learns from the test tasks so far"),
}
