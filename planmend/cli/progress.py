"""A sweep's progress, on standard error: a bar in a terminal, and a line now and then in a log."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from planmend.evaluation.plain_text import plain_text
from planmend.evaluation.sweep.running import Watcher
from planmend.evaluation.sweep.store import Result, Skip

_MOST_REMARKS = 20
_FIRST_LOG_SECONDS, _LONGEST_LOG_SECONDS = 2, 60


class Display(Watcher):
    def __init__(self, progress: Progress) -> None:
        self.has_begun = False
        self._progress = progress
        self._task = progress.add_task("Checking the experiment", total=None)
        self._ran = self._failed = self._remarks = 0
        self._first: tuple[float, int] | None = None

    def say(self, text: str) -> None:
        # A log on a full disk must not hide why the sweep stops.
        with suppress(OSError):
            self._progress.console.print(plain_text(text), soft_wrap=True)

    def start(self, stored: int, total: int, skipped: Sequence[Skip]) -> None:
        self.has_begun = True
        for skip in skipped:
            self.say(f"Skipped {skip}")
        if 0 < stored < total:
            self.say(f"Resuming: {stored:,} of {total:,} trials are stored")
        self._stored, self._total = stored, total
        self._started = self._logged = time.monotonic()

    def advance(self, results: Sequence[Result]) -> None:
        for result in results:
            self._ran += 1
            self._failed += result.status == "failed"
            self._remarks += result.status != "done"
            if result.status != "done" and self._remarks <= _MOST_REMARKS:
                self.say(f"{result.status.capitalize()} {result.key}: {result.cause}")
        done, now = self._stored + self._ran, time.monotonic()
        text = f"{done:,}/{self._total:,} trials"
        if self._failed:
            text += f", {self._failed:,} failed"
        if results and not self._first:
            self._first = (now, done)
        if self._first and done > self._first[1]:
            # Every stretch has the same mix of trials, but the first also starts the workers.
            left = (now - self._first[0]) / (done - self._first[1]) * (self._total - done)
            text += f", {timedelta(seconds=round(left))} left"
        self._progress.update(self._task, description=text, completed=done, total=self._total)
        pause = min(max(self._logged - self._started, _FIRST_LOG_SECONDS), _LONGEST_LOG_SECONDS)
        if (
            self._progress.disable
            and results
            and (now > self._logged + pause or done == self._total)
        ):
            self._logged = now
            self.say(text)


@contextmanager
def watching() -> Iterator[Display]:
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    with Progress(
        BarColumn(),
        TextColumn("{task.description}"),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    ) as progress:
        yield Display(progress)
