"""From the arguments to the files, each with its name in LightRAG."""

import hashlib
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

import click

from trio_adapter.commands.load import reasons
from trio_adapter.commands.load.names import name_of, place_of
from trio_adapter.commands.load.reasons import Reason, Refused
from trio_adapter.commands.terminal import harmless
from trio_adapter.commands.walk import BadFolder, walk
from trio_adapter.fingerprints import HEAD_SIZE, fingerprint


@dataclass(slots=True)
class File:
    """One is held for every file of a run, so its paths are strings, which are smaller."""

    shown: str  # as the arguments lead to it
    place: str  # absolute
    name: str
    is_argument: bool = False
    sha256: str = ""
    fingerprint: str = ""  # by which the adapter knows it
    refusal: Reason | None = None
    has_had_its_turn: bool = False
    was_accepted: bool = False

    def refuse(self, reason: Reason) -> None:
        self.refusal = reason
        self.has_had_its_turn = True

    def read(self) -> None:
        """Works out the digests."""
        with self.opened() as content:
            if not (head := content.read(HEAD_SIZE)):
                raise Refused(reasons.EMPTY)
            self.fingerprint = fingerprint(self.name, head)
            content.seek(0)
            self.sha256 = hashlib.file_digest(content, "sha256").hexdigest()

    @contextmanager
    def opened(self) -> Iterator[BufferedReader]:
        path = Path(self.place)
        try:
            if not stat.S_ISREG(path.stat().st_mode):  # opening a pipe could block for ever
                raise Refused(reasons.NO_FILE)
            with path.open("rb") as content:
                yield content
        except OSError as error:
            raise Refused(reasons.unreadable(error)) from None


def list_files(arguments: Sequence[Path]) -> tuple[list[File], list[BadFolder]]:
    """A file that several arguments lead to is listed once."""
    current = Path.cwd()
    by_name: dict[str, File] = {}
    bad_folders = []
    for argument in arguments:
        for found in walk(argument) if argument.is_dir() else [argument]:
            if isinstance(found, BadFolder):
                bad_folders.append(found)
                continue
            place = place_of(found, current)
            name = name_of(place, current)
            shown = click.format_filename(found)
            file = by_name.setdefault(name, File(shown, str(place), name))
            if file.place != str(place):
                clash = f"{file.shown} and {shown} would both be named {name}. Rename one."
                raise click.UsageError(harmless(clash))
            file.is_argument |= found == argument
    return list(by_name.values()), bad_folders
