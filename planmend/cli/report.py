"""`planmend report`."""


def report() -> None:
    raise NotImplementedError
