"""Keeps each word whole, and apart from its neighbours.

Docling cuts a line into pieces wherever its formatting changes, and LightRAG puts a space between
them. Everywhere else Docling runs the text together, even across a picture.
"""

import re

from trio_adapter.prepare.web.tree import BLOCKS, CELLS, HEADINGS, Element, Text, tour
from trio_adapter.stand_ins import JOINERS, STAND_INS

_CUTTING = {"b", "strong", "i", "em", "u", "ins", "var", "code", "kbd", "samp"}
_UNKNOWN = {"font", "big", "tt", "wbr", "nobr", "acronym", "time"}  # to Docling
_FORMATTING = {*_CUTTING, *_UNKNOWN, "small", "mark", "abbr", "cite", "dfn"}
_INLINE = {*_FORMATTING, "span", "a", "label", "q", "s", "del", "sup", "sub"}
_PARTING = {"s", "del", "img", "svg", "button", "input", "option", "textarea", "text"}
_ENDING_A_LINE = {*BLOCKS, *CELLS, "br", "caption", "title"}
_READ_WHOLE = {"p", "li", "dt", "dd", "pre", "head", *HEADINGS}  # and never walked tag by tag
_SCRIPTS = {"super": "sup", "sub": "sub"}
_SHIFT = re.compile(r"(?:text-)?top|-?(?:0?\.[2-9]\d*r?em|[1-9][\d.]*r?em|[2-9]|[1-9]\d)")

# The adapter's recovery already closes the gap beside these.
_OPENING = "([{\"'\u2018\u201c$\u20ac\u00a3"
_CLOSING = ")]}\"'\u2019\u201d.,;:!?%"
_JOINER_IN_A_WORD = re.compile(rf"(?<=[^\s{JOINERS}])[{JOINERS}]|[{JOINERS}](?=[^\s{JOINERS}])")


def name_styled_text(page: Element) -> None:
    """Docling knows raised and struck-out text only by the tags `sup`, `sub`, `s` and `del`."""
    for element in page.elements("span", "strike", "a", *_FORMATTING):
        decoration = element.style("text-decoration") + element.style("text-decoration-line")
        if element.name == "strike" or "line-through" in decoration:
            element.name = "s"
        else:
            element.name = _SCRIPTS.get(element.style("vertical-align"), element.name)


def bracket_phonetic_guides(page: Element) -> None:
    """As a browser does that cannot set them above their words."""
    for word in page.elements("ruby"):
        parts = word.child_elements()
        if all(part.name != "rp" for part in parts):
            for guide in (part for part in parts if part.name == "rt" and part.first_words()):
                guide.children = [Text("("), *guide.children, Text(")")]


def keep_listings_whole(page: Element) -> None:
    """In a `pre`, Docling cuts words at formatting, and runs together lines that are blocks."""
    for listing in page.elements("pre", skipping={"pre"}):
        for element in listing.elements("div", *_CUTTING - {"code"}):
            if element.name == "div":
                element.children.append(Text("\n"))
            element.name = "span"


def spell_out_raised_text(within: Element) -> None:
    """For where Docling drops all formatting, which would make 105 of 10^5."""
    for piece in within.elements("sup", "sub"):
        if words := "".join(text.value for text in piece.texts()).strip():
            piece.children = [Text(f"<{piece.name}>{words}</{piece.name}>")]
            piece.name = "span"


def disguise_joiners(page: Element) -> None:
    for text in page.texts():
        text.value = _disguised(text.value)
    for picture in page.elements("img"):
        if picture.get("alt"):
            picture.attributes["alt"] = _disguised(picture.attributes["alt"])


def _disguised(text: str) -> str:
    if text.isascii():
        return text
    return _JOINER_IN_A_WORD.sub(lambda joiner: STAND_INS[joiner[0]], text)


def join_and_part_words(page: Element) -> None:
    """Looks at each two texts that touch, and at the tags between them.

    A cut word's end moves to the text that has its start. Two words get a space.
    """
    before: Text | None = None  # the last text of this line
    between: list[Element] = []  # the tags since then
    was_joined = False  # whether the last text has moved whole into `before`
    for node, _ in tour(page, skipping={"pre"}):
        if isinstance(node, Element):
            between.append(node)
            if node.name in _ENDING_A_LINE:
                before = None
        elif node.value:
            if not before or before.value[-1].isspace() or node.value[0].isspace():
                was_joined = False
            elif all(map(_only_formats, between)):
                was_joined = was_joined or _cuts_a_word(before, between, node)
                if was_joined:
                    _move_first_word(node, before)
            elif _must_part(before, between, node, was_joined):
                before.value += " "
            if node.value:
                was_joined = False
                before = node
            between = []


def keep_loose_lines_whole(page: Element) -> None:
    """Outside a paragraph, Docling ends a line at each inline tag that it does not know.

    It also overlooks white space that stands alone between two tags, if that has a line break.
    """
    for parent in page.elements(skipping=_READ_WHOLE):
        nodes = [] if parent.name in _READ_WHOLE else parent.children
        for left, gap, right in zip(nodes, nodes[1:], nodes[2:], strict=False):
            is_inside = _is_inline(left) and _is_inline(right)
            if is_inside and isinstance(gap, Text) and gap.value.isspace() and "\n" in gap.value:
                gap.value = " "
        for node in nodes:
            if isinstance(node, Element) and (node.name in _UNKNOWN or ":" in node.name):
                node.name = "span"


def _is_inline(node: Element | Text) -> bool:
    return isinstance(node, Text) or node.name in _INLINE


def _only_formats(element: Element) -> bool:
    """A style sheet may give any other element a line of its own."""
    return element.name in _FORMATTING and not any(map(element.get, ["class", "id", "style"]))


def _cuts_a_word(before: Text, between: list[Element], after: Text) -> bool:
    if not any(element.name in _CUTTING for element in between):
        return False
    ending, start = before.value.rsplit(maxsplit=1)[-1], after.value.split(maxsplit=1)[0]
    may_go_on = ending[-1].isdigit() and after.value in {".", ",", ":"}  # as 12.5 does
    return may_go_on or bool(ending.strip(_OPENING) and start.strip(_CLOSING))


def _move_first_word(source: Text, target: Text) -> None:
    word = source.value.split(maxsplit=1)[0]
    target.value += word
    source.value = source.value.removeprefix(word)


def _must_part(before: Text, between: list[Element], after: Text, was_joined: bool) -> bool:
    """A word that was just joined has lost the formatting that kept it from the next."""
    if any(element.name in {"sup", "sub"} for element in between):
        return False
    is_set_apart = (
        was_joined or any(map(_stands_apart, between)) or _may_be_two_lines(before, between, after)
    )
    return is_set_apart and before.value[-1] not in _OPENING and after.value[0] not in _CLOSING


def _stands_apart(element: Element) -> bool:
    """Text that is shifted may be raised, so it must not join a number."""
    shifts = map(element.style, ["vertical-align", "top", "bottom"])
    is_shifted = any(_SHIFT.match(shift) for shift in shifts)
    return element.name in _PARTING or element.style("display") == "block" or is_shifted


def _may_be_two_lines(before: Text, between: list[Element], after: Text) -> bool:
    """A style sheet may part two spans or links. Converters, which cut words so, style each."""
    spans = {each for each in between if each.name in {"span", "a"} and not each.get("style")}
    last, first = before.value[-1], after.value[0]
    is_a_seam = (last.isdigit() or last.islower()) and (first.isdigit() or first.isupper())
    return is_a_seam and len(spans) > 1
