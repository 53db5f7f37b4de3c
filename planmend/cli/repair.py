"""`planmend repair`."""


def repair() -> None:
    raise NotImplementedError
