"""Which item and action each position of a space stands for."""

from dataclasses import dataclass

from planmend.domains.rules import ItemSet
from planmend.domains.world import World
from planmend.errors import InputError


@dataclass(frozen=True)
class Slots:
    """With spare slots, spaces are the same whatever the novelties, and new things fill them."""

    world: World
    spare_items: int
    spare_actions: int

    def __post_init__(self) -> None:
        world = self.world
        for option, spare, new in (
            ("spare_items", self.spare_items, world.shown_items[world.original_items :]),
            ("spare_actions", self.spare_actions, tuple(world.actions)[world.original_actions :]),
        ):
            if 0 < spare < len(new):
                raise InputError(
                    f"{option}={spare} is too few for {', '.join(new)}; give at least {len(new)}"
                )

    @property
    def item_names(self) -> list[str]:
        """By item id."""
        if not self.spare_items:
            return list(self.world.shown_items)
        spares = [f"spare_{number + 1}" for number in range(self.spare_items)]
        return [*self.world.shown_items[: self.world.original_items], *spares]

    @property
    def action_names(self) -> list[str]:
        names = list(self.world.actions)
        spares = range(len(names) - self.world.original_actions, self.spare_actions)
        return [*names, *(f"Spare_{number + 1}" for number in spares)]

    def sensed_items(self, left_out: ItemSet) -> list[int]:
        """Return item ids A-Z, then the spare slots. An id past the world's items is unused."""
        items = self.world.shown_items
        fixed = self.world.original_items if self.spare_items else len(items)
        listed = sorted(
            (i for i in range(fixed) if items[i] not in left_out), key=items.__getitem__
        )
        return [*listed, *range(fixed, fixed + self.spare_items)]
