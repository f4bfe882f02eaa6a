"""Gives headings the levels at which LightRAG finds their true parents.

LightRAG takes the first N - 1 headings of its current path for the parents of one at level N. A
title is at level 1, and a section header one below its own level. That is right only if each
heading's level is its depth in the tree: without a title, "Germany" would be a part of "Sweden".
"""

from array import array

from trio_adapter.bundle.long_json.edits import DELETE
from trio_adapter.bundle.recovery.document import Document, Node


class Headings:
    """It must be told of every heading that LightRAG will read, in that order."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._path: list[int] = []  # the levels of the last heading and of its true parents
        self._lightrag_s_depth = 0  # of that heading
        self._is_misfiled = False
        # Of the headings whose level is not their depth. A document can have very many.
        self._indexes, self._depths = array("L"), array("L")

    def pass_added_title(self) -> None:
        self._descend(level=1)

    def pass_heading(self, heading: Node) -> None:
        level = 1 if heading.label == "title" else max(heading.item.get("level") or 1, 1) + 1
        if (depth := self._descend(level)) != level:
            self._indexes.append(heading.index)
            self._depths.append(depth)

    def mend(self) -> None:
        """All or none, as equals must share a level: LightRAG's chunks go by levels too."""
        if not self._is_misfiled:
            return
        for index, depth in zip(self._indexes, self._depths, strict=True):
            spot = self._document.spot_at("texts", index)
            if depth == 1:
                self._document.edits.update(spot, label="title", level=DELETE)
            else:
                self._document.edits.update(spot, level=depth - 1)

    def _descend(self, level: int) -> int:
        """Returns the true depth of a new heading."""
        while self._path and self._path[-1] >= level:
            self._path.pop()
        self._path.append(level)
        self._lightrag_s_depth = min(self._lightrag_s_depth + 1, level)
        self._is_misfiled |= self._lightrag_s_depth != len(self._path)
        return len(self._path)
