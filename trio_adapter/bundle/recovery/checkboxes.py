"""A checkbox's state, which Docling gives as its label, as a sign before its text."""

import re
from itertools import islice

from trio_adapter.bundle.recovery.document import CHECKBOXES, Document, Node

_SIGN = re.compile("[\u2610-\u2612]")
_MOST_PARTS = 3  # of a field with one value: its key, that value and a hint


def has_a_sign(text: str) -> bool:
    return bool(_SIGN.search(text))


def sign_for(node: Node) -> str:
    """With a space. It is empty for any other text, and for one that has its sign already."""
    if node.label in CHECKBOXES and isinstance(node.text, str) and not has_a_sign(node.text):
        return f"{CHECKBOXES[node.label]} "
    return ""


def write_out(document: Document, node: Node) -> None:
    if sign := sign_for(node):
        document.rewrite(node, f"{sign}{node.text}")


def lead_with_sign(document: Document, field: Node) -> None:
    """A form's field has its checkbox after its key, where it would pass for the next key's."""
    parts = list(islice(document.children(field), _MOST_PARTS))
    if [part.label for part in parts if part.label != "field_hint"] != ["field_key", "field_value"]:
        return
    key, value = parts[:2]
    box = next(document.children(value), None)
    if box and sign_for(box) and not box.text and isinstance(key.text, str):
        document.rewrite(key, f"{sign_for(box)}{key.text}")
        document.reach(box)
        document.hide(box)
