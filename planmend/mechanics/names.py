"""Lays out a world's row, and finds the slot that a name such as `cart.mass` stands for."""

from planmend.errors import InputError, unknown
from planmend.mechanics import slots as s


class Names:
    def __init__(self) -> None:
        self.row = [0.0] * s.HEADER
        self.row[s.CHANCE] = -1.0
        self.slots = {"time": s.TIME, "dt": s.DT}
        self.stores: dict[str, list[tuple[int, int]]] = {}
        """For what a transition may set: the slots, each with the operation that checks it."""
        self._constants: dict[float, int] = {}

    def allot(self, *values: float) -> int:
        self.row += values
        return len(self.row) - len(values)

    def constant(self, value: float) -> int:
        if value not in self._constants:
            self._constants[value] = self.allot(value)
        return self._constants[value]

    def declare(self, name: str, slot: int, store: int | None = None) -> None:
        self.slots[name] = slot
        if store is not None:
            self.stores[name] = [(slot, store)]

    def full(self, name: str, scope: str) -> str:
        """Look a name up in its own system first, and then in those around it."""
        prefix = scope
        while prefix + name not in self.slots and prefix + name not in self.stores:
            if not prefix:
                near = (known.removeprefix(scope) for known in self.slots)
                raise InputError(unknown("name", name, near))
            prefix = prefix[: prefix.rfind(".", 0, -1) + 1]
        return prefix + name

    def readable(self, name: str, scope: str) -> int:
        if (full := self.full(name, scope)) not in self.slots:
            raise InputError(f"{name} can be set but not read; read one object's lock")
        return self.slots[full]

    def writable(self, name: str, scope: str) -> list[tuple[int, int]]:
        if (full := self.full(name, scope)) not in self.stores:
            hint = f"; set {name.removesuffix('.output')}.command"
            is_output = f"{full.removesuffix('.output')}.command" in self.stores
            raise InputError(f"{name} can be read but not set{hint * is_output}")
        return self.stores[full]
