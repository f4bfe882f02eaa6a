"""A checkbox's state, which Docling gives as its label, as a sign before its text."""

import re

from trio_adapter.bundle.recovery.document import CHECKBOXES, Document, Node

_SIGN = re.compile("[\u2610-\u2612]")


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
