"""`planmend sweep`."""


def sweep() -> None:
    raise NotImplementedError
