"""The agent that learns an executor where no symbolic repair works."""

from planmend.agents.hybrid.agent import HybridAgent

__all__ = ["HybridAgent"]
