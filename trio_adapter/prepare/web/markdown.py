"""Markdown that Docling would misread is rendered, and goes to it as a web page.

Its Markdown reader drops inline tags, and with them what is raised or hidden. It leaves a task's
box as it was typed, and runs lines together in a file that has a block of HTML.
"""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.text.decoding import is_text, save_as_utf8, text_of
from trio_adapter.prepare.text.limits import check_length
from trio_adapter.prepare.web import forms, pages, pictures, words
from trio_adapter.prepare.web.parsing import parse
from trio_adapter.prepare.web.tree import BLOCKS, LISTS, Element, Text, written
from trio_adapter.stand_ins import PUNCTUATION, STAND_INS

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(
    r"(?ms)\A---[ \t]*\r?\n(?:#[^\n]*\n)*[^\s:][^\n:]*:\s.*?^(?:---|\.\.\.)\s*?$"
)
# Without a tag, a picture, a task, a footnote or a mark inside a word, no parsing is needed.
_SUSPECT = re.compile(r"<[a-zA-Z!/?]|!\[|\[[ xX]\]|\[\^|[^\s*~`][*~`]+[.,]?[^\s*~`.,]")
_TASK = re.compile(r"\[([ xX])\]\s")
_TAG_NAME = re.compile(r"(</?)([a-zA-Z][\w-]*)")
_INLINE_TAGS = {
    *("a", "b", "br", "code", "del", "em", "i", "img", "input", "ins", "kbd", "label", "mark"),
    *("s", "small", "span", "strike", "strong", "sub", "sup", "u", "var", "font", "wbr"),
}
# Docling's HTML reader would make plain ones of these dashes and quotes, unlike its other reader.
_DISGUISES = {ord(mark): STAND_INS[mark] for mark in PUNCTUATION}


def edit_markdown(draft: Draft) -> None:
    if not is_text(draft.content):
        return
    check_length(draft)
    text = text_of(draft.content)
    if _SUSPECT.search(text) and (html := _as_a_page(text, draft)):
        draft.suffix, draft.content = "html", pages.as_a_file(html.translate(_DISGUISES))
    else:
        save_as_utf8(draft, text)


def _as_a_page(text: str, draft: Draft) -> str | None:
    """None if Docling reads it right as Markdown."""
    html, is_misread = _rendered(_FRONT_MATTER.sub("", text))
    page, _, scripts = parse(html, draft.is_for_local)
    before = written(page)
    _write_out_tasks(page)
    words.join_and_part_words(page)
    pictures.drop_huge_pictures(page, draft)
    if not is_misread and written(page) == before and not pictures.has_embedded_pictures(page):
        return None
    pages.mend(page, scripts, draft)
    _keep_blocks_of_items_apart(page)
    _keep_titles_of_pictures(page)
    if not draft.is_for_local:
        pictures.send_as_links(page)
    return f"<!DOCTYPE html>{written(page)}"


@cache
def _renderer() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Most documents never need it.

    class Renderer(MarkdownIt):
        """Nobody follows the links of this page, so none is refused or escaped."""

        def validateLink(self, url: str) -> bool:
            return True

        def normalizeLink(self, url: str) -> str:
            return url

    return Renderer("js-default", {"html": True})


def _rendered(text: str) -> tuple[str, bool]:
    """The HTML, and whether the text had tags of its own or a footnote that would be lost."""
    markdown = _renderer()
    found: dict[str, dict[str, Any]] = {}
    blocks = markdown.parse(text, found)
    # A footnote of one word, such as an address, passes for the target of a link.
    notes = [each for name, each in found.get("references", {}).items() if name.startswith("^")]
    if notes:
        blocks = markdown.parse(_with_escaped_brackets(text, [each["map"][0] for each in notes]))
    tags = [each for block in blocks for each in block.children or [] if each.type == "html_inline"]
    all_tags = {tag.content.lower() for tag in tags}
    for tag in tags:
        _confine(tag, all_tags)
    has_tags = bool(tags) or any(block.type == "html_block" for block in blocks)
    return markdown.renderer.render(blocks, markdown.options, {}), has_tags or bool(notes)


def _with_escaped_brackets(text: str, line_numbers: list[int]) -> str:
    lines = re.split(r"\r\n?|\n", text)
    for number in line_numbers:
        lines[number] = lines[number].replace("[", "\\[", 1)
    return "\n".join(lines)


def _confine(tag: "Token", all_tags: set[str]) -> None:
    """A sentence that mentions a <title> must not lose what follows, and List<String> is text."""
    if not (found := _TAG_NAME.match(tag.content)) or (name := found[2].lower()) in _INLINE_TAGS:
        return
    is_bare = tag.content.lower() == f"<{name}>" and f"</{name}>" not in all_tags
    if is_bare and name not in {"p", "li"}:  # whose end tags are often left out
        tag.type = "text"
    else:
        tag.content = f" {found[1]}span{tag.content[found.end() :]}"


def _write_out_tasks(page: Element) -> None:
    for item in page.elements("li"):
        start = item.first_words(skipping={"code", "pre", *LISTS})
        if start and (box := _TASK.match(start.value)):
            sign = forms.UNCHECKED if box[1] == " " else forms.CHECKED
            start.value = f"{sign} {start.value[box.end() :]}"


def _keep_titles_of_pictures(page: Element) -> None:
    """Of a page's picture, Docling reads only the description."""
    for picture in page.elements("img"):
        picture.attributes["alt"] = " ".join(dict.fromkeys(map(picture.get, ["alt", "title"])))


def _keep_blocks_of_items_apart(page: Element) -> None:
    """Docling makes one line of all that is in an item, code included. So the rest follows it."""
    for list_ in page.elements("ul", "ol"):
        children: list[Element | Text] = []
        for child in list_.children:
            children.append(child)
            if isinstance(child, Element) and child.name == "li":
                end = _end_of_first_line(child)
                children += child.children[end:]
                del child.children[end:]
        list_.children = children


def _end_of_first_line(item: Element) -> int:
    has_words = False
    for position, child in enumerate(item.children):
        if isinstance(child, Text):
            has_words |= bool(child.value.strip())
        elif has_words and child.name in BLOCKS:
            return position
        else:
            has_words = True
    return len(item.children)
