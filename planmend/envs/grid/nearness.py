"""How far each agent is from the end of its route, and the reward mode that pays by it."""

import math

import numpy as np

from planmend.domains.rules import SetCell, possible_items
from planmend.domains.world import Route, World
from planmend.envs.grid import kernel as k
from planmend.jit import Bound, bound, compiled

# gauges[world]: the distance, and the cell that it was measured to.
DISTANCE, _ROW, _COL = range(3)
_UNKNOWN = -1


class Nearness:
    def __init__(self, world: World, route: Route, count: int) -> None:
        self.gauges = np.full((count, 3), float(_UNKNOWN))
        can_appear = any(
            route.to in possible_items(effect.item, rule.conditions)
            for rule in world.rules
            for effect in rule.effects
            if isinstance(effect, SetCell)
        )
        payoff = world.payoff
        pays = payoff.detailed and not payoff.explore
        self._arguments = (world.items.index(route.to), can_appear, pays, payoff.sparse)

    def measuring(self, grids: k.Grids, agents: k.Ints, scores: k.Floats) -> Bound:
        return bound(_measure, grids, agents, scores, self.gauges, *self._arguments)


@compiled
def _measure(
    grids: k.Grids, agents: k.Ints, scores: k.Floats, gauges: k.Floats,
    to: int, can_appear: bool, pays: bool, is_sparse: bool,
) -> None:  # fmt: skip
    """Measure to the nearest cell that holds `to`. A single one is not searched for again."""
    for w in range(len(grids)):
        agent, gauge = agents[w, 0], gauges[w]
        if agent[k.ACTION] == k.SKIP:
            continue
        row, col = int(gauge[_ROW]), int(gauge[_COL])
        if agent[k.STEPS] > 1 and row != _UNKNOWN and not can_appear and grids[w, row, col] == to:
            least = float((row - agent[k.ROW]) ** 2 + (col - agent[k.COL]) ** 2)
        else:
            least, found = math.inf, 0
            for row in range(grids.shape[1]):
                for col in range(grids.shape[2]):
                    if grids[w, row, col] == to:
                        least = min(least, (row - agent[k.ROW]) ** 2 + (col - agent[k.COL]) ** 2)
                        found += 1
                        gauge[_ROW], gauge[_COL] = row, col
            if found != 1:
                gauge[_ROW] = _UNKNOWN
        gauge[DISTANCE] = math.sqrt(least)
        if pays:
            scores[w, 0, k.REWARD] = math.exp(-gauge[DISTANCE])
            if is_sparse:
                k.withhold(agent, scores[w, 0])
