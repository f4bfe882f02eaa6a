"""Reads the cause of a failed conversion out of Docling's own words."""

from trio_adapter import errors


def failure_in(words: str) -> errors.Failure:
    """`words` is a remote Docling's answer about a failed document, often JSON."""
    return errors.CouldNotConvert(detail=words)
