"""The boundary between a world and an agent. Only percepts and actions cross it."""

from planmend.domains.lifting import lift_goal
from planmend.envs.grid.env import GridEnv
from planmend.percept import Percept
from planmend.planning.model import Action


class SealedWorld:
    """It withholds the rules, the novelty's name and the text messages."""

    def __init__(self, env: GridEnv) -> None:
        self._env = env
        self._goal = lift_goal(env.world)
        self._actions = dict.fromkeys(env.action_names, ())

    def reset(self, seed: int) -> Percept:
        observation, _ = self._env.reset(seed=seed)
        return Percept(self._env.symbolic_state(), self._goal, dict(self._actions), observation)

    def step(self, action: Action) -> Percept:
        env = self._env
        observation, reward, _, _, info = env.step(env.action_names.index(action.name))
        return Percept(
            env.symbolic_state(),
            self._goal,
            dict(self._actions),
            observation,
            succeeded=info["result"],
            cost=info["step_cost"],
            reward=reward,
            ending=env.ending,
        )
