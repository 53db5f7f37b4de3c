"""Lets `gymnasium.make` find every name of the grammar. They are too many to register ahead."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from gymnasium.envs import registration
from gymnasium.error import UnregisteredEnv

from planmend.domains.navigation.names import motion_of, parse_name


def register_on_demand(register: Callable[[str], None]) -> None:
    """Gymnasium has no hook for this, so its private look-up is wrapped, if it is there.

    The look-up always runs first, with its arguments as given. Only its failure to find a name
    of the grammar is acted on, so if it changes, the worst is that such a name stays unknown.
    """
    find = getattr(registration, "_find_spec", None)
    if not callable(find):
        return

    @wraps(find)
    def find_spec(*args: Any, **options: Any) -> Any:
        try:
            return find(*args, **options)
        except UnregisteredEnv:
            if not (name := _name_among(*args, *options.values())):
                raise
        register(parse_name(name).text)
        return find(*args, **options)

    registration._find_spec = find_spec


def _name_among(*values: object) -> str | None:
    for value in values:
        if isinstance(value, str):
            namespace, _, name = value.rpartition(":")[2].partition("/")
            if namespace == "planmend" and motion_of(name):
                return name
    return None
