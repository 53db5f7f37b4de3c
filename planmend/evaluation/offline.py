"""Repair from traces, of a PDDL domain or of a world whose trials recorded them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from planmend.agents.belief import Belief
from planmend.detectors.offline.findings import Findings, findings_of
from planmend.detectors.offline.review import Review
from planmend.detectors.watch import Watch
from planmend.domains.catalogue import is_bare_name
from planmend.domains.lifting import lift
from planmend.domains.sharing import shared
from planmend.errors import InputError
from planmend.evaluation.arenas import open_arena
from planmend.evaluation.arenas.grid import GridArena
from planmend.percept import Percept
from planmend.planning.export import SEPARATOR, Export
from planmend.planning.formulas import FALSE
from planmend.planning.model import Model
from planmend.planning.reading import parse_domain, read_domain
from planmend.planning.writer import write_domain
from planmend.traces import Entry, Tracker, read_trace
from planmend.traces.json_lines import header_of


def repair_from(
    domain: str, traces: Sequence[Path], problem: Path | None = None, new_actions: bool = False
) -> Findings:
    """`domain` is a PDDL file, a world, or the file that `export` wrote for the traces' world."""
    path = Path(domain)
    is_world = path.suffix.lower() == ".toml" or (is_bare_name(domain) and not path.exists())
    prior = _prior(domain) if is_world else _exported_model(path, traces[0])
    if prior is None:
        watch = Watch(path, problem)
        watch.replay(*traces, new_actions=new_actions)
        return watch.findings()
    if _is_shared(traces):
        prior = _prior(domain if is_world else header_of(traces[0])["world"], is_shared=True)
    if problem is not None:
        raise InputError("a world's trace lists whole states, so --problem is not needed")
    signatures = {name: behaviour.parameters for name, behaviour in prior.actions.items()}
    tracker = Tracker(prior.vocabulary, signatures, new_actions)
    entries = (entry for trace in traces for entry in read_trace(trace, tracker))
    if (first := next(entries, None)) is None:
        return Findings(_exported(prior), "")
    review, whole = Review(prior, first), chain([first], entries)
    for entry in _completed(whole, review) if prior.hidden else whole:
        review.take(entry)
    conclusion = review.conclude()
    return findings_of(review, conclusion, _exported(prior), _exported(conclusion.model))


def _is_shared(traces: Sequence[Path]) -> bool:
    kinds = {"company" in header_of(trace): trace for trace in traces}
    if len(kinds) > 1:
        raise InputError(
            f"{kinds[True]} is from a world with several agents, but {kinds[False]} is not; "
            "their models differ, so repair from each kind on its own"
        )
    return True in kinds


def _prior(world: str, is_shared: bool = False) -> Model:
    arena = open_arena(world, (), 0, False, {})
    if is_shared and isinstance(arena, GridArena):
        return lift(shared(arena.env.world))
    prior = arena.prior()
    if not isinstance(prior, Model):
        raise InputError(f"{world} has no PDDL model to repair")
    return prior


def _exported(model: Model) -> str:
    return write_domain(Export(model).domain)


def _exported_model(path: Path, trace: Path) -> Model | None:
    """Return the model behind an exported domain, which itself leaves out failures and death."""
    header, domain = header_of(trace), read_domain(path)
    world = header.get("world")
    if not isinstance(world, str) or world.lower().endswith(".pddl"):
        return None
    try:
        prior = _prior(world) if is_bare_name(world) else None
    except InputError:
        prior = None
    if prior and parse_domain(_exported(prior)).operators == domain.operators:
        return prior
    if prior and prior.vocabulary.name.lower() == domain.vocabulary.name:
        raise InputError(
            f"{path}: not what `planmend export {world}` writes with no other option, and the "
            f"trace is from that world; give {world} in the file's place"
        )
    if (
        any(SEPARATOR in name for name in domain.operators)
        and domain.vocabulary.name == world.lower()
    ):
        raise InputError(f"{path}: exported from a world file; give that file in its place")
    return None


def _completed(entries: Iterable[Entry], review: Review) -> Iterator[Entry]:
    """Add the likeliest values of the world's hidden variables to each state."""
    for entry in entries:
        percept = Percept(entry.after, FALSE, entry.actions, None, entry.succeeded, entry.cost or 0)
        if entry.action is None:
            belief = Belief(review.model, percept)
            yield replace(entry, before=belief.likeliest, after=belief.likeliest)
        elif entry.action.name in review.model.actions:
            percept = replace(percept, ending="death" if entry.died else None)
            belief.shift(review.model, entry.before)
            before, outcome = belief.update(review.model, entry.action, percept)
            yield replace(entry, before=before, after=outcome.state)
        else:
            yield replace(entry, is_evidence=False)
