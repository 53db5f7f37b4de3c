"""`planmend generate`."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from planmend.cli import options
from planmend.cli.output import print_json
from planmend.errors import InputError, NotApplicable, unknown
from planmend.files import check_folder, write_files

if TYPE_CHECKING:
    from planmend.evaluation.generation.generator import Generated, Generator

# After so many seeds in a row that give nothing new, or nothing, a world is taken to have no more.
_MOST_REPEATS, _MOST_MISSES = 20, 3


def generate(
    world: Annotated[str, typer.Argument(help="A grid world's name or file, or a PDDL domain.")],
    out: Annotated[Path | None, typer.Option(help="The folder for the files.")] = None,
    problems: Annotated[
        list[Path] | None,
        typer.Option("--problem", help="A problem of the PDDL domain, or a folder. Repeat it."),
    ] = None,
    count: Annotated[int, typer.Option(min=1, help="How many different novelties.")] = 10,
    seed: Annotated[int, typer.Option(min=0, help="The first one's seed; the rest count on.")] = 0,
    sorts: Annotated[
        list[str] | None,
        typer.Option(
            "--class", "--kind", help="object, attribute, action or a kind; twice for a pair."
        ),
    ] = None,
    label: Annotated[str, typer.Option(help="beneficial, detrimental or irrelevant.")] = "",
    pairs: Annotated[bool, typer.Option("--pairs", help="Make two novelties at a time.")] = False,
    size: options.Size = None,
    as_json: options.Json = False,
) -> None:
    """Make seeded novelties that bite and leave the task solvable."""
    from planmend.evaluation.generation.generator import Generator
    from planmend.evaluation.generation.specs import LABELS, PAIR, SINGLE

    if label and label.lower() not in LABELS:
        raise InputError(f"--label: {unknown('label', label, LABELS)}")
    if Path(world).suffix.lower() in (".pddl", ".ppddl") and not problems:
        raise InputError(f"{world}: a novelty is aimed at plans, so give at least one --problem")
    if problems and size is not None:
        raise InputError("--size is for grid worlds, and --problem for PDDL domains")
    if out is not None:
        check_folder(out)
    generator = Generator(world, {"problems": problems or None, "size": size})
    words = "".join(f":{word}" for word in (*(sorts or ()), label) if word)
    found = list(islice(_different(generator, PAIR if pairs else SINGLE, seed, words), count))
    files = [_write(novelty, out) if out else [] for novelty in found]
    if len(found) < count:
        typer.echo(f"note: {world} gave only {len(found)} different novelties", err=True)
    for problem in found[0].unjudged:
        typer.echo(f"note: {problem} got no plan before any change, so it is not judged", err=True)
    if as_json:
        entries = [{**n.to_json(), "files": own} for n, own in zip(found, files, strict=True)]
        print_json({"world": world, "novelties": entries})
        return
    _print_table(found)
    typer.echo(f"Wrote {sum(map(len, files))} files to {out}" if out else "--out DIR writes them.")


def _different(generator: "Generator", head: str, seed: int, words: str) -> Iterator["Generated"]:
    seen: set[str] = set()
    repeats = misses = 0
    while repeats < _MOST_REPEATS and misses < _MOST_MISSES:
        spec, seed = f"{head}:{seed}{words}", seed + 1
        try:
            novelty = generator.generate(spec)
        except NotApplicable:
            misses += 1
            if misses == _MOST_MISSES and not seen:
                raise
            continue
        repeats, misses = repeats + 1, 0
        if novelty.about not in seen:
            seen.add(novelty.about)
            repeats = 0
            yield novelty


def _write(novelty: "Generated", out: Path) -> list[str]:
    written = []
    for folder, names in groupby(novelty.files, key=lambda name: Path(name).parent):
        written += write_files(out / folder, {Path(n).name: novelty.files[n] for n in names})
    return list(map(str, written))


def _print_table(found: Sequence["Generated"]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table("Spec", "Kind", "Label", "Cost", "What changes", box=None, pad_edge=False)
    for column in table.columns:
        column.overflow, column.no_wrap = "fold", column is not table.columns[-1]
    for novelty in found:
        before, after = sum(novelty.costs_before), sum(novelty.costs_after)
        change = f"{100 * (after - before) / abs(before):+.3g}%" if before else f"{after:+g}"
        kinds = "\n".join(novelty.kinds)
        table.add_row(novelty.spec, kinds, novelty.label, change, novelty.about)
    Console(markup=False, highlight=False).print(table)
