"""The graph of a form or a key-value region, as lines of text."""

from collections import defaultdict

from trio_adapter.bundle.long_json.source import OverLimit
from trio_adapter.bundle.recovery.document import Node

_MOST_ENTRIES = 50_000  # cells and links, which are all in memory at once


def lines_of(node: Node) -> list[str]:
    """A key shares a line with its values. Each cell stands once."""
    if not (graph := node.item.get("graph")):
        return []
    cells, links = graph.get("cells", []), graph.get("links", [])
    if len(cells) + len(links) > _MOST_ENTRIES:
        raise OverLimit
    # A cell that refers to an item only repeats that item's text.
    texts = {cell["cell_id"]: cell["text"].strip() for cell in cells if not cell.get("item_ref")}
    values_of, answered = defaultdict(list), set()
    for each in links:
        ends = each["source_cell_id"], each["target_cell_id"]
        key, value = reversed(ends) if each["label"] == "to_key" else ends
        is_answer = each["label"] in {"to_value", "to_key"} and key != value
        is_free = key not in answered and value not in answered and value not in values_of
        if is_answer and is_free and texts.get(key) and texts.get(value):
            values_of[key].append(texts[value])
            answered.add(value)
    return [
        f"{text.removesuffix(':')}: {', '.join(values_of[cell])}" if cell in values_of else text
        for cell, text in texts.items()
        if text and cell not in answered
    ]
