"""Joins the pieces of a cell's text that are formatted differently."""

from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

Look = Literal["", "sup", "sub", "struck"]


class Run(NamedTuple):
    text: str
    look: Look = ""


def joined(runs: Iterable[Run]) -> str:
    """A footnote's mark or a struck price must not become part of the number beside it."""
    whole, previous = "", ""
    for look, alike in groupby((run for run in runs if run.text), key=lambda run: run.look):
        text = "".join(run.text for run in alike)
        if look in {"sup", "sub"} and (core := text.strip()):
            text = text.replace(core, f"<{look}>{core}</{look}>")
        if "struck" in {look, previous} and whole[-1:].strip() and text[0].strip():
            whole += " "
        whole, previous = whole + text, look
    return whole
