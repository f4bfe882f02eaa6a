"""The documents in a folder, as `convert` and `load` find them."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

# Office marks an open document with a file whose name starts with "~$". Windows hides those.
HIDDEN = (".", "~$")


@dataclass(frozen=True)
class BadFolder:
    """It takes its place among the documents, so that it is reported in the arguments' order."""

    source: Path
    cause: str


def is_named_like_a_result(file: Path) -> bool:
    """`convert` writes "report.pdf.zip" for "report.pdf"."""
    return file.suffix == ".zip" and bool(Path(file.stem).suffix)


def walk(
    root: Path, is_result: Callable[[Path], bool] = is_named_like_a_result
) -> Iterator[Path | BadFolder]:
    """A folder's files by name, then its subfolders. A link to a folder is not followed."""
    unreadable: list[OSError] = []
    has_documents = False
    for folder, subfolders, names in os.walk(root, onerror=unreadable.append):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(HIDDEN))
        for name in sorted(names):
            file = Path(folder, name)
            if not name.startswith(HIDDEN) and not is_result(file):
                has_documents = True
                yield file
    for error in unreadable:
        yield BadFolder(Path(error.filename), f"The folder cannot be read: {error.strerror}.")
    if not has_documents and not unreadable:
        cause = "The folder has no documents. Hidden files and earlier zips are skipped."
        yield BadFolder(root, cause)
