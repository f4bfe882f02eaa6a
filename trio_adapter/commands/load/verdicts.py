"""What to tell the user of a file: its outcome, the reason, and what to do about it."""

import re
from dataclasses import dataclass

import click

from trio_adapter.commands.load.advice import advice_on
from trio_adapter.commands.load.catalog import Catalog, Document
from trio_adapter.commands.load.files import File
from trio_adapter.commands.load.names import suffix_of
from trio_adapter.commands.load.records import Record
from trio_adapter.commands.load.standing import Standing, standing_of
from trio_adapter.commands.walk import BadFolder

# Of these, LightRAG's own parser drops the structure, or indexes the markup.
RICH_SUFFIXES = {"pdf", "docx", "pptx", "xlsx", "html", "htm", "rtf"}
# How LightRAG quotes the adapter, when a job has failed and when a submit was refused.
QUOTED_CAUSE = re.compile(r'ended in failure: (.+?); payload=|HTTP \d+ .*"detail": ?"(.+?)"')

REASONS = {
    Standing.MISSING: "LightRAG took the file, but does not list it.",
    Standing.UNFINISHED: "LightRAG has not finished it.",
    Standing.CHANGED: "The file has changed, and LightRAG has its earlier version.",
    Standing.TAKEN: "LightRAG has another file under this name, from {path}.",
    Standing.UNRECORDED: "LightRAG has this name, but there is no record of what was sent.",
}
WARNINGS_UNKNOWN = "Its warnings could not be learned from the adapter."
READ_BY_LIGHTRAG = "LightRAG read the file without the adapter, so it may lack tables and headings."


@dataclass(frozen=True)
class Verdict:
    """The fields are those of `--json`."""

    path: str
    name: str | None
    outcome: str
    indexed: bool
    reason: str | None = None
    advice: str | None = None
    warnings: list[str] | None = None
    original: str | None = None


def verdict_on_folder(folder: BadFolder) -> Verdict:
    path = click.format_filename(folder.source)
    return Verdict(path, None, "refused", False, folder.cause, advice_on(folder.cause))


def verdict_on(file: File, record: Record | None, catalog: Catalog) -> Verdict:
    standing = standing_of(file, record, catalog)
    document = catalog.named(file.name)
    outcome = standing.name.lower()
    if record and document and standing in {Standing.INDEXED, Standing.DUPLICATE}:
        lack = _lack_of(file, record, document)
        original = catalog.original_of(document) if document.original else None
        return Verdict(
            file.shown,
            file.name,
            outcome,
            indexed=True,
            reason=lack,
            advice=advice_on(lack) if lack else None,
            warnings=record.warnings if document.went_to_the_adapter else [],
            original=original.name if original else None,
        )
    if file.refusal:
        outcome, reason = "refused", file.refusal
    elif document and document.has_failed:
        reason = _failure_of(document)
    else:
        reason = REASONS[standing].format(path=click.format_filename(record.path) if record else "")
    # Losing the records must not turn a folder that is indexed into a failure.
    is_indexed = standing is Standing.UNRECORDED and not file.refusal
    return Verdict(file.shown, file.name, outcome, is_indexed, reason, advice_on(reason))


def _lack_of(file: File, record: Record, document: Document) -> str | None:
    if document.went_to_the_adapter:
        return WARNINGS_UNKNOWN if record.warnings is None else " ".join(record.warnings) or None
    if document.parser == "legacy" and suffix_of(file.name) in RICH_SUFFIXES:
        return READ_BY_LIGHTRAG
    return None


def _failure_of(document: Document) -> str:
    if document.original:
        return "LightRAG took it for a copy of a document that is not indexed."
    if quoted := QUOTED_CAUSE.search(document.error):
        return quoted[1] or quoted[2]
    return " ".join(document.error.split()) or "LightRAG gives no reason."
