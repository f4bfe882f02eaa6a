"""Keeps apart the words and figures that Docling would run together."""

from collections.abc import Iterable

from trio_adapter.prepare.office.looks import PLAIN, Look, needs_a_space, spelt_out, tags_by_offset
from trio_adapter.prepare.office.markup import (
    Element,
    as_integer,
    attribute,
    find,
    name_of,
    nearest,
    remove,
)
from trio_adapter.prepare.word.story import Story, new_text, pieces_of, text_of
from trio_adapter.prepare.word.styles import Styles, is_on, value

_TAGS = {"superscript": "sup", "subscript": "sub"}
_LEAST_OFFSET = 4  # half-points. Converters shift words by less, to align them.


def part_words_at_breaks(story: Story) -> None:
    """Docling puts nothing in the place of a page or column break, and makes 45012 of 450, 12."""
    breaks = [each for each in story.all("br") if attribute(each, "type") in {"page", "column"}]
    for paragraph in _paragraphs_of(breaks):
        for piece in list(paragraph.iter("{*}t", "{*}br"))[1:-1]:
            if attribute(piece, "type") in {"page", "column"}:
                piece.attrib.clear()  # which leaves a line break


def part_words_at_pictures(story: Story) -> None:
    """Only those in the line: a floating one may be anchored in the middle of a word."""
    keep_apart(filter(_is_in_the_line, story.all("drawing", "pict", "object")))


def _is_in_the_line(picture: Element) -> bool:
    floats = any("position:absolute" in shape.get("style", "") for shape in picture)
    return not floats and find(picture, "anchor") is None


def part_words_at_note_marks(story: Story) -> None:
    """Docling puts nothing in the place of a mark, unless it is one that was typed."""
    marks = story.all("footnoteReference", "endnoteReference")
    keep_apart(mark for mark in marks if attribute(mark, "customMarkFollows") not in {"1", "true"})


def keep_apart(pieces: Iterable[Element]) -> None:
    """Adds a space at either side of these, where words would otherwise touch."""
    dividers = set(pieces)
    for paragraph in _paragraphs_of(dividers):
        before, is_due = "", False
        for piece in list(pieces_of(paragraph)):
            is_due |= piece in dividers
            if text := text_of(piece):
                if is_due and needs_a_space(before, text):
                    piece.addprevious(new_text(piece, " "))
                before, is_due = text, piece in dividers


def _paragraphs_of(pieces: Iterable[Element]) -> set[Element]:
    return {nearest(piece, "p") for piece in pieces} - {None}


def spell_out_looks(story: Story) -> None:
    """Docling's JSON shows what is raised or struck only in the plainest case."""
    for paragraph in _paragraphs_of(
        story.all("vertAlign", "position", "strike", "dstrike", "rStyle")
    ):
        pieces = [piece for piece in pieces_of(paragraph) if text_of(piece)]
        looks = _looks_of(pieces, story.styles)
        if _is_plain(paragraph, story.styles) and looks == list(map(_look_for_docling, pieces)):
            continue
        spelt = spelt_out(list(map(text_of, pieces)), looks)
        for piece, text in zip(pieces, spelt, strict=True):
            if text != text_of(piece):
                piece.getparent().replace(piece, new_text(piece, text))
        for setting in paragraph.findall(".//{*}r/{*}rPr/{*}vertAlign"):
            if nearest(setting, "p") is paragraph:
                remove(setting)  # or it would be marked twice


def _looks_of(pieces: list[Element], styles: Styles) -> list[Look]:
    settings = {p: styles.of_run(p.getparent()) for p in pieces if text_of(p).strip()}
    offsets = [as_integer(attribute(each.get("position"), "val")) for each in settings.values()]
    looks = {}
    for piece, by_offset in zip(settings, tags_by_offset(offsets, _LEAST_OFFSET), strict=True):
        stated = settings[piece]
        tag = _TAGS.get(attribute(stated.get("vertAlign"), "val") or "", by_offset)
        looks[piece] = Look(tag, is_on(stated.get("strike")) or is_on(stated.get("dstrike")))
    return [looks.get(piece, PLAIN) for piece in pieces]


def _is_plain(paragraph: Element, styles: Styles) -> bool:
    """Docling flattens headings, notes, cells and paragraphs with an equation."""
    is_in_the_body = name_of(paragraph.getparent()) == "body"
    has_an_equation = paragraph.find(".//{*}oMath") is not None
    return is_in_the_body and not has_an_equation and not styles.is_heading(paragraph)


def _look_for_docling(piece: Element) -> Look:
    """It goes by a run's own settings, and gives a whole link those of its first run."""
    run = piece.getparent()
    if name_of(run.getparent()) == "hyperlink" or not text_of(piece).strip():
        return PLAIN
    return Look(_TAGS.get(value(run, "rPr/vertAlign") or "", ""), is_on(find(run, "rPr/strike")))
