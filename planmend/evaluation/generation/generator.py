"""Turns a spec into files, for either sort of world."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from planmend.envs.family import WorldLike
from planmend.envs.registry import family_of
from planmend.errors import InputError
from planmend.evaluation.generation.drawing import Draw, draw
from planmend.evaluation.generation.grid import GridVariant, as_novelty, novelty_text
from planmend.evaluation.generation.specs import read_spec
from planmend.evaluation.generation.variant import judge
from planmend.planning.task import Domain, Task

_SHAPING_OPTIONS = ("size", "overrides", "layout")


@dataclass(frozen=True)
class Generated:
    spec: str
    name: str
    about: str
    classes: tuple[str, ...]
    kinds: tuple[str, ...]
    """One for each novelty, as with `classes`: two in a pair."""
    label: str
    breaks_plans: bool
    """Whether a plan that was best before no longer reaches the goal."""
    costs_before: tuple[float, ...]
    costs_after: tuple[float, ...]
    """The oracle's, on each layout or problem."""
    files: Mapping[str, str]
    novelties: Sequence[Any] = ()
    """In a grid world: what `make` takes."""
    domain: Domain | None = None
    tasks: Sequence[Task] = ()
    """In PDDL: the true domain, and the problems in it."""

    def to_json(self) -> dict[str, Any]:
        keys = ("spec", "name", "about", "classes", "kinds", "label", "breaks_plans")
        return {key: getattr(self, key) for key in (*keys, "costs_before", "costs_after")}


class Generator:
    def __init__(self, world: WorldLike, options: Mapping[str, Any]) -> None:
        self._world = world
        self._original = GridVariant.original(world, options)

    def generate(self, text: str) -> Generated:
        spec = read_spec(text, self._original.kinds)
        draws = draw(self._original, spec, str(self._world))
        verdict = judge(self._original, draws[-1].variant)
        name = str(spec).replace(":", "-")
        return Generated(
            str(spec),
            name,
            "; ".join(part.variant.about for part in draws),
            tuple(part.novelty_class for part in draws),
            tuple(part.kind for part in draws),
            verdict.label,
            verdict.breaks_plans,
            verdict.costs_before,
            verdict.costs_after,
            **_grid_files(name, draws),
        )


def _grid_files(name: str, draws: Sequence[Draw[GridVariant]]) -> dict[str, Any]:
    names = [name] if len(draws) == 1 else [f"{name}-a", f"{name}-b"]
    texts = {
        own: novelty_text(
            own,
            part.variant.about,
            part.novelty_class,
            part.verdict.label,
            part.variant.patches[-1],
        )
        for own, part in zip(names, draws, strict=True)
    }
    files = {f"{own}.toml": text for own, text in texts.items()}
    return {"files": files, "novelties": [as_novelty(own, text) for own, text in texts.items()]}


_GENERATORS: dict[str, Generator] = {}


def generator_for(world: WorldLike, options: Mapping[str, Any]) -> Generator:
    family = family_of(world, options).name
    if family not in ("grid", "navigation"):
        raise InputError(f"{world}: novelties are generated for grid worlds and PDDL domains only")
    shaping = {key: options[key] for key in _SHAPING_OPTIONS if options.get(key) is not None}
    key = repr((world, shaping))
    if key not in _GENERATORS:
        _GENERATORS[key] = Generator(world, shaping)
    return _GENERATORS[key]
