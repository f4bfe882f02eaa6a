"""What Docling gets wrong in such a way that its JSON does not show the truth.

The oracle finds these like any other fault. Each has a sample that must still go wrong, and words
that must stand in docs/results.md.
"""

from collections.abc import Callable
from typing import NamedTuple

from tests.bundle.outlines import Block, Phrase, Run
from tests.bundle.sources import as_docx

_PLAIN_IN_MARKDOWN = {"", "raised", "lowered"}


class Known(NamedTuple):
    covers: Callable  # takes a fault, its file's format, and whether that is Markdown with HTML
    sample: tuple[str, bytes, str]  # a file's name, its content, and what is indexed
    in_manual: str


def _styles(joint):
    return {joint.before.style, joint.after.style}


def _is_a_cut_word(fault, format_, has_html):
    is_cut = fault.kind == "split" and fault.joint.kind in {"cut word", "cut number"}
    if format_ == "md":  # A cell has a text of its own, which shows where the spaces are.
        return is_cut and (has_html or fault.joint.places != {"cell"})
    return is_cut and (format_, fault.joint.places) == ("html", {"line"})


def _is_in_a_flat_heading(fault, format_, has_html):
    is_flat = (format_ != "md" or has_html) and "heading" in fault.joint.places
    if fault.kind == "fused":
        return is_flat and fault.joint.kind == "corrected"
    return is_flat and fault.kind == "wrong tag" and "<" not in fault.between


def _is_raised_in_markdown(fault, format_, has_html):
    return format_ == "md" and fault.kind == "wrong tag" and "<" not in fault.between


def _is_run_together_in_markdown(fault, format_, has_html):
    """Where the formatting differs, Docling keeps two pieces, so that is not excused."""
    joint = fault.joint
    if not has_html or fault.kind == "wrong tag":
        return False
    if fault.kind == "split":  # A mark that has run into another line no longer opens or closes.
        return not (joint.before.text[-1].isalnum() and joint.after.text[0].isalnum())
    is_alike = len(_styles(joint)) == 1 or _styles(joint) <= _PLAIN_IN_MARKDOWN
    return joint.gap == "\n" and (is_alike or joint.places == {"heading"})


def _is_at_a_page_break(fault, format_, has_html):
    return (format_, fault.kind, fault.joint.kind) == ("docx", "fused", "two pages")


_TWO_PAGES = Phrase("two pages", [Run("450"), Run("\f"), Run("12")])
KNOWN = {
    "page break": Known(
        _is_at_a_page_break,
        ("a.docx", as_docx([Block("paragraph", [_TWO_PAGES])]), "45012"),
        "A page or column break inside a Word paragraph",
    ),
    "cut word": Known(
        _is_a_cut_word,
        ("a.md", b"un**believ**able", "un believ able"),
        "a word that formatting cuts stays cut",
    ),
    "flat heading": Known(
        _is_in_a_flat_heading,
        ("a.html", b"<h1>10<sup>5</sup> at <s>30</s>45</h1>", "105 at 3045"),
        "In a Word or HTML heading",
    ),
    "raised in Markdown": Known(
        _is_raised_in_markdown,
        ("a.md", b"10<sup>5</sup>", "10 5"),
        "Markdown's `<sup>` and `<sub>` are lost",
    ),
    "run together in Markdown": Known(
        _is_run_together_in_markdown,
        ("a.md", b"<!-- -->\n\n**Fee** 450\n\n12 *came*", "Fee 45012 came"),
        "Markdown with a block of HTML",
    ),
}


def name_of(fault, outline, format_):
    """The entry that covers a fault, if any does."""
    has_html = format_ == "md" and any(block.kind in {"comment", "hidden"} for block in outline)
    names = (name for name, known in KNOWN.items() if known.covers(fault, format_, has_html))
    return fault.joint and next(names, None)
