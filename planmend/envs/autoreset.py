"""The `autoreset_mode` argument that every vector environment takes."""

from gymnasium.vector import AutoresetMode

from planmend.errors import InputError, unknown


def autoreset_mode_of(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        names = [known.value for known in AutoresetMode]
        raise InputError(unknown("autoreset_mode", mode, names)) from None
