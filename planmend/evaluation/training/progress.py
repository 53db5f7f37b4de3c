"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from planmend.evaluation.plain_text import plain_text
from planmend.evaluation.training.plan import Plan
from planmend.evaluation.training.records import Record, Records

_LOG_SECONDS = 20


@contextmanager
def watching(is_shown: bool) -> Iterator[Callable[..., None]]:
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, quiet=not is_shown)
    columns = BarColumn(20), TimeRemainingColumn(), TextColumn("{task.description}", markup=False)
    has_bar, logged_at = is_shown and console.is_terminal, -float("inf")

    def show(plan: Plan, records: Records, key: tuple[str, int], record: Record) -> None:
        nonlocal logged_at
        name, seed = key
        steps = plan.stages[name].steps
        text = plain_text(
            f"seed {seed}, {name}: {record.steps:,}/{steps:,} steps, "
            f"{record.curve[-1].success:.0%} solved"
        )
        total = sum(plan.stages[stage].steps for stage, _ in records)
        bar.update(
            task, description=text, completed=sum(r.steps for r in records.values()), total=total
        )
        if record.steps >= steps or (not has_bar and time.monotonic() > logged_at + _LOG_SECONDS):
            logged_at = time.monotonic()
            console.print(text, soft_wrap=True)

    with Progress(
        *columns, console=console, transient=True, refresh_per_second=4, disable=not has_bar
    ) as bar:
        task = bar.add_task("Starting", total=None)
        yield show
