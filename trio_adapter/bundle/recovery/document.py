"""A DoclingDocument's tree, and the few changes that recovery makes to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from trio_adapter.bundle.long_json.edits import Edits, Spot
from trio_adapter.bundle.long_json.source import OverLimit
from trio_adapter.bundle.long_json.values import LongList, Stretch, Values

HEADINGS = ("title", "section_header")
RUNNING = ("page_header", "page_footer")
CHECKBOXES = {"checkbox_selected": "\u2612", "checkbox_unselected": "\u2610"}  # with their signs
_NEVER_PLAIN = (*HEADINGS, *RUNNING, *CHECKBOXES, "code")
NOTES = {"captions": "caption", "footnotes": "footnote"}  # an owner's key, and its notes' label
_FIRST_SCHEMA_WITH_SPACES = (1, 11)
KINDS = [
    *("groups", "texts", "pictures", "tables", "key_value_items", "form_items"),
    *("field_regions", "field_items", "tracks"),
]
_TAGS = {"super": "sup", "sub": "sub"}  # by Docling's `script`, as LightRAG's own parser has them
_MARKDOWN = (".md", ".markdown", ".qmd", ".rmd", ".txt")
_MOST_LOOKS_PER_ITEM = 100  # Only a tree that lists its items many times over needs more.
_REACHED, _PULLED = 1, 2
_NO_SHORT_CUT = (bytearray(), bytearray())

Json = dict[str, Any]


class NotUnderstood(Exception):
    """The JSON is no DoclingDocument of a schema 1.x, or its tree is broken."""


@dataclass(slots=True)
class Node:
    """An item as it was read. `parent` and `position` are known if it was reached as a child."""

    ref: str
    kind: str
    index: int
    item: Json
    label: str
    layer: str
    parent: "Node | None" = None
    position: int = 0

    @property
    def text(self) -> str | Stretch:
        """What LightRAG takes for its text."""
        text: str | Stretch = self.item.get("text") or ""
        if not has_words(text):
            text = self.item.get("orig") or ""
        return text if has_words(text) else ""

    @property
    def has_children(self) -> bool:
        return bool(self.item.get("children"))

    @property
    def note_refs(self) -> list[str]:
        return [note["$ref"] for key in NOTES for note in self.item.get(key) or []]

    @property
    def parent_ref(self) -> str | None:
        return (self.item.get("parent") or {}).get("$ref")


@dataclass(slots=True)
class Place:
    """Among a parent's children, after one of them and after all that was put there before."""

    parent: Node
    after: int


def has_words(text: str | Stretch | None) -> bool:
    return bool(text.strip() if isinstance(text, str) else text)


def is_plain(item: Any) -> bool:
    """Whether it would be a text or table that LightRAG reads whole, and that leads nowhere."""
    return (
        isinstance(item, dict)
        and item.get("content_layer") == "body"
        and not item.get("children")
        and item.get("label") not in _NEVER_PLAIN
        and not ("formatting" in item and tag_of(item))
        and not ("data" in item and (any(map(item.get, NOTES)) or _is_odd(item["data"])))
    )


def _is_odd(data: Any) -> bool:
    return has_short_grid(data) or bool(lone_text(data))


def lone_text(data: Any) -> str:
    """The text of a table that is one plain cell. For any other it is empty."""
    match data:
        case {"table_cells": [{"text": str(text)} as cell]} if not cell.get("ref"):
            return text.strip()
    return ""


def has_short_grid(data: Any) -> bool:
    grid, rows = (data.get("grid"), data.get("num_rows")) if isinstance(data, dict) else ([], 0)
    return isinstance(grid, list | LongList) and isinstance(rows, int) and 0 < len(grid) < rows


def tag_of(item: Json) -> str:
    """The HTML tag for a text that is raised or lowered. For any other it is empty."""
    formatting = item.get("formatting")
    return _TAGS.get(str(formatting.get("script")), "") if isinstance(formatting, dict) else ""


def link(ref: str) -> Json:
    return {"$ref": ref}


def items_by_kind(root: Json) -> dict[str, Any]:
    """Those of kinds that are not known here too, as the tree may refer to them."""
    others = {key: value for key, value in root.items() if isinstance(value, list | LongList)}
    return others | {kind: root.get(kind) or [] for kind in KINDS}


class Document:
    """A change shows only in `edits`: the nodes stay as they were read."""

    def __init__(self, values: Values) -> None:
        self._root: Json = values.root
        # A minor version only adds to the schema, and what is not known here is left alone.
        version = re.match(r"1\.(\d{1,9})\.", str(self._root.get("version")))
        if self._root.get("schema_name") != "DoclingDocument" or not version:
            raise NotUnderstood
        self.pieces_carry_spaces = (1, int(version[1])) >= _FIRST_SCHEMA_WITH_SPACES
        origin = self._root.get("origin") or {}
        self.mimetype = origin.get("mimetype")
        # Docling calls a Markdown file with a block of HTML in it, even a comment, a web page.
        is_named_markdown = str(origin.get("filename")).lower().endswith(_MARKDOWN)
        self.is_markdown_read_as_html = self.mimetype == "text/html" and is_named_markdown
        self.body = Node("#/body", "body", 0, self._root["body"], "", "body")
        self.edits = Edits()
        self._root_spot = Spot(values.root_page, (0,))
        self._items = items_by_kind(self._root)
        self._marks = {kind: bytearray(len(items)) for kind, items in self._items.items()}
        self._short_cuts = {
            f"#/{kind}": (items.is_plain, self._marks[kind])
            for kind in ("texts", "tables")
            if isinstance(items := self._items[kind], LongList)
        }
        self._looks_left = _MOST_LOOKS_PER_ITEM * sum(map(len, self._items.values()))

    def node(self, reference: Json, parent: Node | None = None, position: int = 0) -> Node:
        ref = reference["$ref"]
        _, kind, number = ref.split("/")
        item = self._items[kind][index := int(number)]
        self._looks_left -= 1
        if self._looks_left < 0:
            raise OverLimit
        layer = item.get("content_layer") or "body"
        return Node(ref, kind, index, item, item.get("label", ""), layer, parent, position)

    def children(self, parent: Node) -> Iterator[Node]:
        for position, reference in enumerate(parent.item.get("children") or []):
            if child := self._child(parent, position, reference):
                yield child

    def reach_children(self, parent: Node) -> Iterator[Node]:
        """Those reached for the first time, but for the plain ones of a long document."""
        for position, reference in enumerate(parent.item.get("children") or []):
            # Most of a long document takes this short cut.
            kind, _, number = reference["$ref"].rpartition("/")
            are_plain, marks = self._short_cuts.get(kind, _NO_SHORT_CUT)
            if are_plain and are_plain[index := int(number)] and not marks[index]:
                marks[index] = _REACHED
            elif (child := self._child(parent, position, reference)) and self.reach(child):
                yield child

    def all_of(self, kind: str) -> Iterator[Json]:
        yield from self._items[kind]

    def linked(self, owner: Node, key: str) -> list[Node]:
        return [self.node(reference) for reference in owner.item.get(key) or []]

    def reach(self, node: Node) -> bool:
        """True the first time only."""
        marks = self._marks[node.kind]
        is_new = not marks[node.index]
        marks[node.index] = marks[node.index] or _REACHED
        return is_new

    def spot(self, node: Node) -> Spot:
        is_body = node is self.body
        return self._root_spot.member("body") if is_body else self.spot_at(node.kind, node.index)

    def spot_at(self, kind: str, index: int) -> Spot:
        return self._root_spot.member(kind).element(self._items[kind], index)

    def update(self, node: Node, **members: Any) -> None:
        self.edits.update(self.spot(node), **members)

    def show(self, node: Node) -> None:
        if node.layer != "body":
            self.update(node, content_layer="body")

    def hide(self, node: Node) -> None:
        """For an item whose words were copied to another."""
        self.update(node, content_layer="invisible")

    def move(self, node: Node, place: Place) -> None:
        self.hand_over(node, place.parent.ref)
        self.edits.insert_after(self._child_spot(place.parent, place.after), link(node.ref))

    def move_to_start(self, node: Node) -> None:
        """Before all that `move` and `add` have put there."""
        self.hand_over(node, self.body.ref)
        self.edits.insert_first(self._child_spot(self.body, -1), link(node.ref))

    def hand_over(self, node: Node, new_parent: str) -> None:
        """The new parent has yet to list it."""
        self.update(node, parent=link(new_parent))
        if node.parent:
            self._leave_parent(node)
        else:
            self._marks[node.kind][node.index] = _PULLED

    def next_ref(self, kind: str) -> str:
        return f"#/{kind}/{len(self._items[kind]) + self.edits.appended.get(kind, 0)}"

    def add(self, kind: str, place: Place, **members: Any) -> None:
        ref = self.next_ref(kind)
        item = {"self_ref": ref, "parent": link(place.parent.ref), "children": []}
        self.edits.append(kind, item | {"content_layer": "body"} | members)
        self.edits.insert_after(self._child_spot(place.parent, place.after), link(ref))

    def add_text(self, text: str, place: Place, label: str = "text") -> None:
        self.add("texts", place, label=label, prov=[], orig=text, text=text)

    def rewrite(self, node: Node, text: str) -> None:
        """As a plain text."""
        self.update(node, label="text", text=text, orig=text)

    def _child(self, parent: Node, position: int, reference: Json) -> Node | None:
        """None if it was pulled to another place. Only here is its old one known, to remove it."""
        child = self.node(reference, parent, position)
        if self._marks[child.kind][child.index] != _PULLED:
            return child
        self._leave_parent(child)
        return None

    def _leave_parent(self, node: Node) -> None:
        assert node.parent
        self.edits.remove(self._child_spot(node.parent, node.position))

    def _child_spot(self, parent: Node, position: int) -> Spot:
        children = parent.item.get("children") or []
        return self.spot(parent).member("children").element(children, position)
