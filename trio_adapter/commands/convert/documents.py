"""From the arguments to the documents, and the zip that each is written to."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

# Office marks an open document with a file whose name starts with "~$". Windows hides those.
HIDDEN = (".", "~$")


@dataclass(frozen=True)
class Document:
    source: Path
    target: Path


@dataclass(frozen=True)
class BadFolder:
    """It takes its place among the documents, so that it is reported in the arguments' order."""

    source: Path
    cause: str


Entry = Document | BadFolder


def list_entries(arguments: Sequence[Path], output: Path) -> list[Entry]:
    entries: list[Entry] = []
    for path in arguments:
        if not path.is_dir():
            entries.append(Document(path, output / f"{path.name}.zip"))
        elif found := list(_walk(path, output)):
            entries += found
        else:
            cause = "The folder has no documents. Hidden files and earlier zips are skipped."
            entries.append(BadFolder(path, cause))
    entries = list(dict.fromkeys(entries))
    targets = Counter(entry.target for entry in entries if isinstance(entry, Document))
    for target, count in targets.items():
        if count > 1:
            name = click.format_filename(target.relative_to(output))
            raise click.UsageError(f"{count} of the files would be written to {name}")
    return entries


def _walk(root: Path, output: Path) -> Iterator[Entry]:
    """A folder's files by name, then its subfolders. A link to a folder is not followed."""
    unreadable: list[OSError] = []
    for folder, subfolders, names in os.walk(root, onerror=unreadable.append):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(HIDDEN))
        for name in sorted(names):
            source = Path(folder, name)
            if not name.startswith(HIDDEN) and not _is_earlier_zip(source, root, output):
                yield Document(source, output / f"{source.relative_to(root)}.zip")
    for error in unreadable:
        yield BadFolder(Path(error.filename), f"The folder cannot be read: {error.strerror}.")


def _is_earlier_zip(file: Path, root: Path, output: Path) -> bool:
    """True for any name like "report.pdf.zip", and for the zip of a file without a suffix."""
    if file.suffix != ".zip":
        return False
    # `Path.resolve` raises at a loop of links.
    stem, output = Path(os.path.realpath(file.parent), file.stem), Path(os.path.realpath(output))
    is_in_output = stem.is_relative_to(output)
    return bool(stem.suffix) or (is_in_output and (root / stem.relative_to(output)).is_file())
