"""What a run ends with, on stdout: a table of what needs attention, or JSON of every file."""

import json
import shutil
import sys
from collections import Counter
from collections.abc import Iterable

import click

from trio_adapter.commands.load.verdicts import Verdict
from trio_adapter.commands.terminal import harmless

HEADER = "OUTCOME", "FILE", "REASON, AND WHAT TO DO"


def print_table(verdicts: Iterable[Verdict]) -> None:
    counts: Counter[str] = Counter()
    rows = []
    for verdict in verdicts:
        counts[verdict.outcome] += 1
        if verdict.reason:
            text, advice = verdict.reason
            rows.append((verdict.outcome, verdict.path, f"{text.rstrip('.')}. {advice}"))
    if rows:
        click.echo(_table_of([HEADER, *rows]))
    summary = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
    click.echo(f"{summary}.")


def print_json(verdicts: Iterable[Verdict]) -> None:
    """File by file, so that the whole text is never held."""
    click.echo('{"files": [', nl=False)
    for number, verdict in enumerate(verdicts):
        separator = "," if number else ""
        click.echo(f"{separator}\n  {json.dumps(_fields_of(verdict))}", nl=False)
    click.echo("\n]}")


def _fields_of(verdict: Verdict) -> dict[str, object]:
    text, advice = verdict.reason or (None, None)
    return {
        "path": verdict.path,
        "name": verdict.name,
        "outcome": verdict.outcome,
        "indexed": verdict.is_indexed,
        "reason": text,
        "advice": advice,
        "warnings": verdict.warnings,
        "original": verdict.original,
    }


def _table_of(rows: list[tuple[str, str, str]]) -> str:
    """Only on a terminal is it wrapped. Elsewhere a file has one line, for grep to find."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    widest = max(len(outcome) for outcome, _, _ in rows)
    table = click.HelpFormatter(width=width)
    table.write_dl(
        [(f"{outcome:{widest}}  {harmless(path)}", harmless(text)) for outcome, path, text in rows],
        col_max=width * 2 // 5,
    )
    return table.getvalue()
