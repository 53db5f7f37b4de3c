"""What each agent of a crowd is told, and what a picture of them all shows."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from planmend.domains.lifting import lift_goal
from planmend.envs.grid import kernel as k
from planmend.envs.grid.company.crowd import Crowd, Moment
from planmend.envs.grid.display import scene_of
from planmend.envs.grid.scene import Figure, Scene
from planmend.envs.grid.sensors import Symbolic
from planmend.percept import Company, Percept


class Percepts:
    def __init__(self, crowd: Crowd, names_varieties: bool = False) -> None:
        self.crowd = crowd
        self._symbolic = Symbolic(crowd.world, names_varieties)
        self._goal = lift_goal(crowd.world)

    def of(self, agent: int, observation: Any) -> Percept:
        """Return an agent's percept, once the crowd has been looked at."""
        crowd, views = self.crowd, copy(self.crowd.views)
        row, score = crowd.rows[agent], crowd.views.scores[agent, 0].tolist()
        now = Moment(views.grids[agent], row)
        moments = [*crowd.turns.get(agent, (now, now)), now, Moment(crowd.ground, row)]
        views.grids = np.stack([moment.grid for moment in moments])
        views.agents = np.stack([moment.row for moment in moments])[:, None]
        before, after, state, without = self._symbolic.read(views)
        ending = crowd.endings.get(agent)
        return Percept(
            state,
            self._goal,
            dict.fromkeys(crowd.world.actions, ()),
            observation,
            succeeded=bool(row[k.SUCCEEDED]),
            cost=score[k.COST],
            reward=score[k.REWARD],
            ending=ending,
            interrupted=ending == "stopped" and agent not in crowd.turns,
            company=Company(len({*crowd.present} - {agent}), before, after, without),
        )


def crowd_scene(crowd: Crowd, focus: int) -> Scene:
    """Return one agent's scene with everybody in it. Those who have just left are still shown."""
    shown = {*crowd.standing, *crowd.turns}
    figures = []
    for agent, name in enumerate(crowd.terms.names):
        own = scene_of(crowd.views, agent, crowd.action_names)
        is_gone = agent not in crowd.present
        figures.append(
            Figure(
                name,
                own.position if agent in shown else None,
                own.facing,
                own.inventory,
                own.action if agent in shown else None,
                own.succeeded,
                crowd.endings.get(agent, "gone" if is_gone else None),
            )
        )
    scene = scene_of(crowd.views, focus, crowd.action_names)
    return replace(
        scene,
        grid=crowd.ground.copy(),
        steps=crowd.rounds,
        ending=crowd.endings.get(focus),
        company=tuple(figures),
        subject=crowd.terms.names[focus],
    )
