"""Moves text that Word shows to where Docling looks for it."""

from lxml import etree

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.office.drawn_text import Line, smartart_lines
from trio_adapter.prepare.office.markup import (
    Element,
    attribute,
    beside,
    current,
    name_of,
    nearest,
    remove,
)
from trio_adapter.prepare.word.story import Story, join_to_the_next, new_paragraph, put_in_list

_BULLETS = 2**31 - 1  # a list that no document defines, which Docling takes for bullets

# Where Docling finds a run on its way from the paragraph, and where it finds a paragraph.
_AROUND_A_RUN = {"hyperlink", "ins", "smartTag", "fldSimple"}
_AROUND_A_PARAGRAPH = {"body", "tc", "txbxContent", "sdtContent", "Choice"}


def unwrap_text(story: Story) -> None:
    """Docling skips text with a stated direction, in custom tags, or under a phonetic guide."""
    root = story.root
    for guide in story.all("ruby"):
        for run in reversed(guide.findall("{*}rubyBase/*")):
            guide.getparent().addnext(run)
    etree.strip_elements(root, beside(root, "ruby"), beside(root, "customXmlPr"))
    etree.strip_tags(root, *(beside(root, name) for name in ("dir", "bdo", "customXml")))


def unwrap_content_controls(story: Story) -> None:
    """Inside a paragraph or table, Docling loses their tabs and breaks, or all of their text."""
    for control in reversed(story.all("sdt")):
        if nearest(control, "p", "tbl") is not None:
            for content in control.findall("{*}sdtContent/*"):
                control.addprevious(content)
            remove(control)


def unwrap_emoji(story: Story) -> None:
    """Word stores one as two alternatives, and Docling reads neither."""
    for symbol in story.root.findall(".//{*}AlternateContent/{*}Choice/{*}symEx"):
        alternatives = symbol.getparent().getparent()
        for content in alternatives.findall("{*}Fallback/*"):
            alternatives.addprevious(content)
        remove(alternatives)


def join_drop_caps(story: Story) -> None:
    """A drop cap is a paragraph of its own, in a frame."""
    for frame in story.all("framePr"):
        paragraph = frame.getparent().getparent()
        if attribute(frame, "dropCap") in {"drop", "margin"} and name_of(paragraph) == "p":
            etree.strip_elements(paragraph, beside(frame, "position"))  # it is no lowered text
            join_to_the_next(paragraph)


def part_charts_from_pictures(story: Story) -> None:
    """Docling skips the charts of a paragraph that also has a picture."""
    for chart in reversed(story.root.findall(".//{*}p/{*}r/{*}drawing/*/{*}graphic/*/{*}chart")):
        run, anchor = next(chart.iterancestors("{*}r")), next(chart.iterancestors("{*}p"))
        if list(anchor.iter("{*}blip", "{*}imagedata")):
            anchor.addnext(paragraph := anchor.makeelement(anchor.tag))
            paragraph.append(run)


def write_out_drawings(story: Story) -> None:
    """The text of SmartArt, and of the old kind of WordArt, follows the paragraph that holds it."""
    drawings = list(current(story.root, "relIds", "textpath"))
    links = story.package.links(story.part) if drawings else {}
    for drawing in reversed(drawings):
        if (anchor := nearest(drawing, "p")) is None:
            continue
        if name_of(drawing) == "relIds":
            lines = smartart_lines(story.package, links, drawing)
        else:
            lines = [Line(0, text)] if (text := drawing.get("string")) else []
        for line in reversed(lines):
            anchor.addnext(paragraph := new_paragraph(anchor, line.text))
            if lines[1:]:
                put_in_list(paragraph, _BULLETS, line.depth)


def note_skipped_text(story: Story) -> None:
    """For the text that is still where Docling does not look, after all the edits."""
    for words in story.all("t"):
        is_lost = (words.text or "").strip() and not _is_within_reach(words.getparent())
        if is_lost and nearest(words, "Fallback", "oMath") is None:
            story.package.lacks.append(Lack.SOME_TEXT)
            return


def _is_within_reach(run: Element) -> bool:
    holder, links = run.getparent(), 0
    while name_of(holder) in _AROUND_A_RUN:
        links += name_of(holder) == "hyperlink"
        holder = holder.getparent()
    is_in_a_paragraph = name_of(holder) == "p" and links < 2
    return is_in_a_paragraph and name_of(holder.getparent()) in _AROUND_A_PARAGRAPH
