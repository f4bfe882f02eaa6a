"""What the user sees: one line for each entry, in order, and progress on a terminal."""

import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from trio_adapter.commands.convert.documents import Document, Entry
from trio_adapter.commands.terminal import CLEAR_LINE, harmless

WAITING = "waiting for a free slot"
# A line that wrapped could not be cleared again, so the terminal cuts it off instead.
NO_WRAP, WRAP = "\x1b[?7l", "\x1b[?7h"


class Report:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.has_failure = False
        self._total = len(entries)
        self._unprinted = deque(entries)
        self._causes: dict[Entry, str | None] = {}  # of those that have ended; None is a success
        self._warnings: dict[Entry, Sequence[str]] = {}
        self._states: dict[Entry, str] = {}  # of those in flight
        self._said_to_wait: Entry | None = None
        self._has_terminal = sys.stderr.isatty()

    def progress(self, document: Document, state: str) -> None:
        self._states[document] = state
        self._refresh()

    def end(self, entry: Entry, cause: str | None = None, warnings: Sequence[str] = ()) -> None:
        self.has_failure |= cause is not None
        self._causes[entry] = cause
        self._warnings[entry] = warnings
        self._states.pop(entry, None)
        self._refresh()

    def close(self) -> None:
        """After an interruption, this prints what had ended behind a document that never did."""
        self._states.clear()
        self._unprinted = deque(entry for entry in self._unprinted if entry in self._causes)
        with suppress(OSError):  # a closed terminal or pipe may be what interrupted us
            self._refresh()

    def _refresh(self) -> None:
        if self._has_terminal:
            click.echo(CLEAR_LINE, nl=False, err=True)
        while self._unprinted and self._unprinted[0] in self._causes:
            self._print(self._unprinted.popleft())
        if not self._states:
            return
        first = self._unprinted[0]
        if self._has_terminal:
            click.echo(f"{NO_WRAP}{self._progress_line()}{WRAP}", nl=False, err=True)
        elif self._states.get(first) == WAITING and first != self._said_to_wait:
            self._said_to_wait = first
            _complain(first.source, WAITING)

    def _print(self, entry: Entry) -> None:
        if (cause := self._causes[entry]) is not None:
            _complain(entry.source, cause)
        else:
            assert isinstance(entry, Document)  # a folder is listed only with a cause
            name = click.format_filename(entry.target)
            click.echo(harmless(name) if sys.stdout.isatty() else name)
        for warning in self._warnings.pop(entry):
            _complain(entry.source, f"warning: {warning}")

    def _progress_line(self) -> str:
        count = [f"{len(self._causes)} of {self._total} done"] if self._total > 1 else []
        states = [f"{entry.source.name[:40]!r}: {state}" for entry, state in self._states.items()]
        return "; ".join(count + states)


def _complain(source: Path, cause: str) -> None:
    click.echo(harmless(f"{click.format_filename(source)}: {cause}"), err=True)
