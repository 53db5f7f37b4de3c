"""Random episodes to record."""

from planmend.traces.json_lines import lines_of


def wander(env, most, **start):
    """Play up to `most` random steps of one episode, and return how many they were."""
    env.reset(**start)
    env.action_space.seed(most)
    for step in range(1, most + 1):
        if any(env.step(env.action_space.sample())[2:4]):
            return step
    return most


def lines_in(path):
    return [line for _, line in lines_of(path)]
