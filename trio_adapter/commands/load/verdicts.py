"""What to tell the user of a file, once the work is done."""

from dataclasses import dataclass

import click

from trio_adapter.commands.load import reasons
from trio_adapter.commands.load.catalog import Catalog, Document
from trio_adapter.commands.load.files import File
from trio_adapter.commands.load.names import suffix_of
from trio_adapter.commands.load.reasons import Reason
from trio_adapter.commands.load.records import Record
from trio_adapter.commands.load.standing import Standing, standing_of
from trio_adapter.commands.walk import BadFolder

# Of these, LightRAG's own parser drops the structure, or indexes the markup.
RICH_SUFFIXES = {"pdf", "docx", "pptx", "xlsx", "html", "htm", "rtf"}


@dataclass(frozen=True)
class Verdict:
    path: str
    name: str | None
    outcome: str
    reason: Reason | None
    warnings: list[str] | None = None
    original: str | None = None

    @property
    def is_indexed(self) -> bool:
        """Losing the records must not turn a folder that is indexed into a failure."""
        return self.outcome in {"indexed", "duplicate", "unrecorded"}


def verdict_on_folder(folder: BadFolder) -> Verdict:
    path = click.format_filename(folder.source)
    return Verdict(path, None, "refused", reasons.bad_folder(folder.cause))


def verdict_on(file: File, record: Record | None, catalog: Catalog) -> Verdict:
    standing = standing_of(file, record, catalog)
    document = catalog.named(file.name)
    outcome = standing.name.lower()
    if record and document and standing in {Standing.INDEXED, Standing.DUPLICATE}:
        original = catalog.original_of(document) if document.original else None
        return Verdict(
            file.shown,
            file.name,
            outcome,
            _lack_of(file, record, document),
            warnings=record.warnings if document.went_to_the_adapter else [],
            original=original.name if original else None,
        )
    if file.refusal:
        return Verdict(file.shown, file.name, "refused", file.refusal)
    return Verdict(file.shown, file.name, outcome, _reason_for(standing, record, document))


def _lack_of(file: File, record: Record, document: Document) -> Reason | None:
    if document.parser == "legacy" and suffix_of(file.name) in RICH_SUFFIXES:
        return reasons.READ_BY_LIGHTRAG
    if document.went_to_the_adapter and record.warnings is None:
        return reasons.WARNINGS_UNKNOWN
    return reasons.of_warnings(record.warnings) if record.warnings else None


def _reason_for(standing: Standing, record: Record | None, document: Document | None) -> Reason:
    match standing:
        case Standing.FAILED if document:
            return reasons.FALSE_COPY if document.original else reasons.of_message(document.error)
        case Standing.TAKEN if record:
            return reasons.taken_by(click.format_filename(record.path))
        case Standing.CHANGED:
            return reasons.CHANGED
        case Standing.UNRECORDED:
            return reasons.UNRECORDED
        case Standing.UNFINISHED:
            return reasons.UNFINISHED
        case _:
            return reasons.MISSING
