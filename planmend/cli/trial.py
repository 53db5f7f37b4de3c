"""`planmend trial`."""

from pathlib import Path
from typing import Annotated

import typer

from planmend.cli import options
from planmend.cli.output import print_json
from planmend.files import check_folder


def trial(
    world: options.World,
    novelties: options.Novelties = None,
    agent: Annotated[str, typer.Option(help="repair, planner or oracle.")] = "repair",
    before: Annotated[int, typer.Option(min=0, help="Episodes before the novelty.")] = 5,
    after: Annotated[int, typer.Option(min=0, help="Episodes after it.")] = 5,
    out: Annotated[
        Path | None, typer.Option(help="A folder for the mended PDDL, its diff, a trace and a GIF.")
    ] = None,
    size: options.Size = None,
    timeout: options.Timeout = 10.0,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Run an agent before and after the rules change, without telling it."""
    from rich.console import Console

    from planmend.cli.story import tell
    from planmend.evaluation.artifacts import write_artifacts
    from planmend.evaluation.trial import run_trial

    if out:
        check_folder(out)
    with Console(stderr=True).status("Starting; the first run compiles the simulator") as status:
        result = run_trial(
            world,
            novelties or [],
            agent=agent,
            before=before,
            after=after,
            seed=seed,
            size=size,
            timeout=timeout,
            on_episode=lambda done: status.update(f"{done} of {before + after} episodes done"),
        )
        files = write_artifacts(result, out) if out else []
    if as_json:
        print_json({**result.to_json(), "files": [str(path) for path in files]})
    else:
        tell(result, files, Console(markup=False, highlight=False))
