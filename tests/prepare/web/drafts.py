"""Prepares a file in this process."""

from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.preparer import EDITS


def draft_of(content, name, **options):
    draft = Draft(name.rpartition(".")[2], content, **options)
    EDITS[draft.suffix](draft)
    return draft


def prepared(content, name, **options):
    return draft_of(content, name, **options).content
