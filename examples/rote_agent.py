"""An agent with no model: it remembers where each action led, and heads for what is untried.

planmend trial TinyMaze --novelty remapaction --agent examples/rote_agent.py:Rote
"""

from collections import defaultdict
from math import inf


class Rote:
    def __init__(self, prior):
        self.leads_to = {}
        self.distance = defaultdict(float)
        self.surprises = []

    def start(self, percept):
        self.percept = percept

    def act(self):
        state = self.percept.state
        ahead = {action: self.leads_to.get((state, action)) for action in self.percept.actions}
        best = min(ahead, key=lambda action: self.distance[ahead[action]])
        self.distance[state] = 1 + self.distance[ahead[best]]
        self.is_exploring = ahead[best] is None
        return best

    def observe(self, action, percept):
        step = (self.percept.state, action)
        if self.leads_to.get(step, percept.state) != percept.state:
            self.surprises.append(f"{action} led somewhere new")
            self.leads_to.clear()
            self.distance.clear()
        self.leads_to[step] = percept.state
        if percept.ending == "death":
            self.distance[percept.state] = inf
        self.percept = percept
