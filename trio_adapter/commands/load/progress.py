"""What the user sees meanwhile, on stderr: a bar on a terminal, and plain lines elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from trio_adapter.commands.load.files import File
from trio_adapter.commands.terminal import CLEAR_LINE, harmless


class Progress:
    def __init__(self) -> None:
        self._has_terminal = sys.stderr.isatty()
        self._advance: Callable[[int], None] = lambda steps: None
        self._last_said = ""

    @contextmanager
    def counting(self, total: int) -> Iterator[None]:
        with click.progressbar(
            length=total,
            label="Indexing",
            show_pos=True,
            hidden=not self._has_terminal,
            file=sys.stderr,
        ) as bar:
            self._advance = bar.update
            yield

    def end(self, file: File, outcome: str) -> None:
        self._advance(1)
        if not self._has_terminal:
            click.echo(harmless(f"{file.shown}: {outcome}"), err=True)

    def say(self, sentence: str) -> None:
        if sentence != self._last_said:
            self._last_said = sentence
            click.echo((CLEAR_LINE if self._has_terminal else "") + harmless(sentence), err=True)
