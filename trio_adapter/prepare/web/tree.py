"""A page as a tree. Nothing here recurses or searches for a child, so no page is too deep or wide.

Beautiful Soup's edits look a node up among its siblings, which makes them quadratic.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from html import escape

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
CELLS = {"td", "th"}
ROW_GROUPS = {"thead", "tbody", "tfoot"}
LISTS = {"ul", "ol", "menu", "dl"}
BLOCKS = {
    *("address", "article", "aside", "blockquote", "center", "details", "dialog", "div"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "main", "nav", "p"),
    *("pre", "section", "summary", "table", "li", "dt", "dd"),
    *HEADINGS,
    *LISTS,
}
VOID = {
    *("area", "base", "basefont", "br", "col", "embed", "frame", "hr", "img", "input", "link"),
    *("meta", "param", "source", "track", "wbr"),
}

_DECLARATION = re.compile(r"([\w-]+)\s*:\s*([^;!]*)")


@dataclass(slots=True, eq=False)
class Text:
    value: str


@dataclass(slots=True, eq=False)
class Element:
    name: str  # empty for the root
    attributes: dict[str, str] = field(default_factory=dict)
    children: "list[Element | Text]" = field(default_factory=list)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "").strip()

    def integer(self, attribute: str, default: int) -> int:
        digits = re.match(r"[-+]?[0-9]{1,9}(?![0-9])", self.get(attribute))
        return int(digits[0]) if digits else default

    def style(self, name: str) -> str:
        """A property's value in the element's own style. Style sheets are not read."""
        if "style" not in self.attributes:
            return ""
        return str(dict(_DECLARATION.findall(self.get("style").lower())).get(name, "")).strip()

    def child_elements(self) -> "list[Element]":
        return [child for child in self.children if isinstance(child, Element)]

    def nodes(self, skipping: Container[str] = ()) -> "Iterator[Element | Text]":
        """Itself and all inside it, in order. The caller may change the children of each."""
        waiting: list[Element | Text] = [self]
        while waiting:
            yield (node := waiting.pop())
            if isinstance(node, Element) and (node is self or node.name not in skipping):
                waiting += reversed(node.children)

    def elements(self, *names: str, skipping: Container[str] = ()) -> "Iterator[Element]":
        for node in self.nodes(skipping):
            if isinstance(node, Element) and (not names or node.name in names):
                yield node

    def texts(self, skipping: Container[str] = ()) -> Iterator[Text]:
        return (node for node in self.nodes(skipping) if isinstance(node, Text))

    def first_words(self, skipping: Container[str] = ()) -> Text | None:
        return next((text for text in self.texts(skipping) if text.value.strip()), None)

    def start_with(self, mark: str) -> None:
        if words := self.first_words():
            words.value = f"{mark} {words.value.lstrip()}"
        else:
            self.children.insert(0, Text(mark))


def tour(root: Element, skipping: Container[str] = ()) -> Iterator[tuple[Element | Text, bool]]:
    """Each text once, and each element twice: with False as it opens, and True as it closes."""
    waiting: list[tuple[Element | Text, bool]] = [(root, False)]
    while waiting:
        node, is_closing = waiting.pop()
        yield node, is_closing
        if isinstance(node, Element) and not is_closing:
            waiting.append((node, True))
            if node.name not in skipping:
                waiting += [(child, False) for child in reversed(node.children)]


def written(root: Element) -> str:
    pieces = []
    for node, is_closing in tour(root):
        if isinstance(node, Text):
            pieces.append(escape(node.value, quote=False))
        elif node.name and not is_closing:
            attributes = (f' {name}="{_quoted(value)}"' for name, value in node.attributes.items())
            # Docling's parser keeps a list of the void tags without a slash, and searches it often.
            pieces.append(f"<{node.name}{''.join(attributes)}{'/' * (node.name in VOID)}>")
        elif node.name and node.name not in VOID:
            pieces.append(f"</{node.name}>")
    return "".join(pieces)


def _quoted(value: str) -> str:
    return escape(value, quote=False).replace('"', "&quot;")
