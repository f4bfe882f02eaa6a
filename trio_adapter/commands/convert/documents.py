"""From the arguments to the documents, and the zip that each is written to."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from trio_adapter.commands.walk import BadFolder, is_named_like_a_result, walk


@dataclass(frozen=True)
class Document:
    source: Path
    target: Path


Entry = Document | BadFolder


def list_entries(arguments: Sequence[Path], output: Path) -> list[Entry]:
    entries: list[Entry] = []
    for path in arguments:
        if path.is_dir():
            entries += _entries_in(path, output)
        else:
            entries.append(Document(path, output / f"{path.name}.zip"))
    entries = list(dict.fromkeys(entries))
    targets = Counter(entry.target for entry in entries if isinstance(entry, Document))
    for target, count in targets.items():
        if count > 1:
            name = click.format_filename(target.relative_to(output))
            raise click.UsageError(f"{count} of the files would be written to {name}")
    return entries


def _entries_in(root: Path, output: Path) -> Iterator[Entry]:
    for found in walk(root, lambda file: _is_earlier_zip(file, root, output)):
        if isinstance(found, BadFolder):
            yield found
        else:
            yield Document(found, output / f"{found.relative_to(root)}.zip")


def _is_earlier_zip(file: Path, root: Path, output: Path) -> bool:
    """The zip of a file without a suffix can only be told by its place."""
    if file.suffix != ".zip":
        return False
    # `Path.resolve` raises at a loop of links.
    stem, output = Path(os.path.realpath(file.parent), file.stem), Path(os.path.realpath(output))
    has_source = stem.is_relative_to(output) and (root / stem.relative_to(output)).is_file()
    return has_source or is_named_like_a_result(file)
