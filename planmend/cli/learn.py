"""`planmend learn`."""


def learn() -> None:
    raise NotImplementedError
