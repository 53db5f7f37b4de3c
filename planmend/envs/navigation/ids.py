"""Lets `gymnasium.make` find every name of the grammar. They are too many to register ahead."""

from collections.abc import Callable

from gymnasium.envs import registration
from gymnasium.envs.registration import EnvSpec

from planmend.domains.navigation.names import motion_of, parse_name


def register_on_demand(register: Callable[[str], None]) -> None:
    """Gymnasium has no hook for this, so its own look-up is wrapped. Other ids pass untouched."""
    find = getattr(registration, "_find_spec", None)
    if find is None:
        return

    def find_spec(env_id: str) -> EnvSpec:
        namespace, _, name = env_id.rpartition(":")[2].partition("/")
        if namespace == "planmend" and motion_of(name):
            register(parse_name(name).text)
        spec: EnvSpec = find(env_id)
        return spec

    registration._find_spec = find_spec
