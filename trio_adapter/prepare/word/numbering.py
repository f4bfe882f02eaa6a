"""Writes out the numbers that Word shows before headings and list items.

Docling counts in its own way, makes "2." of "(2)", and leaves the numbers out of a table's cells.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.office.markup import (
    Element,
    as_integer,
    attribute,
    current,
    find,
    name_of,
)
from trio_adapter.prepare.office.numerals import numeral
from trio_adapter.prepare.office.symbols import CHECKBOXES
from trio_adapter.prepare.word.story import Story, add_run, pieces_of, put_in_list, text_of
from trio_adapter.prepare.word.styles import Styles, is_on, value

DEPTHS = range(9)

_ONE_WORD = re.compile(r"[0-9A-Za-z]\w")


@dataclass
class List:
    """A `w:num`. All lists of one definition share its count, unless they restart it."""

    definition: Element
    levels: dict[int, Element]
    restarts: dict[int, int]  # each holds once, for the first paragraph at its depth

    @cached_property
    def depths_by_style(self) -> dict[str | None, int]:
        return {value(level, "pStyle"): depth for depth, level in self.levels.items()}

    def format_at(self, depth: int) -> str:
        level = self.levels.get(depth)
        stated = None if level is None else level.find(".//{*}numFmt")
        return attribute(stated, "format") or attribute(stated, "val") or "decimal"

    def start_at(self, depth: int) -> int:
        return as_integer(value(self.levels.get(depth), "start"))

    def advance(self, counts: dict[int, int], depth: int) -> None:
        for above in range(depth):  # a level that is skipped counts as begun
            counts.setdefault(above, self.start_at(above))
        following = counts[depth] + 1 if depth in counts else self.start_at(depth)
        counts[depth] = self.restarts.pop(depth, following)
        for below in DEPTHS[depth + 1 :]:
            if depth < as_integer(value(self.levels.get(below), "lvlRestart"), below):
                counts.pop(below, None)


def write_out_numbers(story: Story) -> None:
    list_ids = {
        paragraph: list_id
        for paragraph in current(story.root, "p")
        if (list_id := attribute(story.styles.inherited(paragraph, "pPr/numPr/numId"), "val"))
    }
    lists = _lists(story) if list_ids else {}
    members = defaultdict(list)
    for paragraph, list_id in list_ids.items():
        if list_ := lists.get(list_id):
            members[list_.definition].append((paragraph, list_))
    for items in members.values():
        labels = dict(_labels(story, items))
        if len({list_ids[each] for each in labels}) > 1 or not _is_plain(labels, story.styles):
            for paragraph, label in labels.items():
                if label.strip():
                    _write_label(paragraph, label)
                put_in_list(paragraph, 0, 0)


def _write_label(paragraph: Element, label: str) -> None:
    """A label may be set to touch its text, but "Article 1" and "2025" are not "Article 12025"."""
    pieces = list(pieces_of(paragraph))
    if _ONE_WORD.fullmatch(label[-1] + "".join(map(text_of, pieces))[:1]):
        label += " "
    add_run(paragraph, label if pieces else label.rstrip())


def _labels(story: Story, items: list[tuple[Element, List]]) -> Iterator[tuple[Element, str]]:
    """For the paragraphs that share one count. Bullets are left to Docling."""
    counts: dict[int, int] = {}
    for paragraph, list_ in items:
        depth = _depth_of(paragraph, list_, story.styles)
        if depth not in list_.levels or not _is_counted(paragraph):
            yield paragraph, ""
            continue
        list_.advance(counts, depth)
        level = list_.levels[depth]
        if list_.format_at(depth) != "bullet" or value(level, "lvlText") in CHECKBOXES:
            is_shown = _shows_its_number(paragraph, level, story.styles)
            yield paragraph, _label(list_, depth, counts, story) if is_shown else ""


def _is_plain(labels: dict[Element, str], styles: Styles) -> bool:
    """Any Docling is right about an unbroken list in the body that goes 1., 2., 3."""
    return all(one.getnext() is other for one, other in pairwise(labels)) and all(
        label == f"{count}. "
        and name_of(paragraph.getparent()) == "body"
        and (find(paragraph, "pPr/numPr") is None or value(paragraph, "pPr/numPr/ilvl") == "0")
        and not styles.is_heading(paragraph)
        for count, (paragraph, label) in enumerate(labels.items(), 1)
    )


def _is_counted(paragraph: Element) -> bool:
    """Not if it is deleted, a section break alone, or in a cell that a merged one covers."""
    if find(paragraph, "pPr/sectPr") is not None and next(pieces_of(paragraph), None) is None:
        return False
    merge = (
        find(paragraph.getparent(), "tcPr/vMerge")
        if name_of(paragraph.getparent()) == "tc"
        else None
    )
    is_covered = merge is not None and attribute(merge, "val") != "restart"
    return not is_covered and find(paragraph, "pPr/rPr/del") is None


def _lists(story: Story) -> dict[str | None, List]:
    styles, roots = story.styles, story.linked_roots("numbering")
    definitions = {
        attribute(each, "abstractNumId"): each
        for root in roots
        for each in root.iterfind("{*}abstractNum")
    }
    numbers = {attribute(each, "numId"): each for root in roots for each in root.iterfind("{*}num")}
    lists: dict[str | None, List] = {}
    for list_id, number in numbers.items():
        definition = definitions.get(value(number, "abstractNumId"))
        if style := value(definition, "numStyleLink"):  # the levels are those of a list style
            source = numbers.get(value(styles.by_id.get(style), "pPr/numPr/numId"))
            definition = definitions.get(value(source, "abstractNumId"))
        if definition is not None and list_id not in {None, "0"}:
            levels = [*definition.iterfind("{*}lvl"), *number.iterfind("{*}lvlOverride/{*}lvl")]
            lists[list_id] = List(
                definition,
                {_depth(level): level for level in levels if _depth(level) in DEPTHS},
                {
                    _depth(start.getparent()): as_integer(attribute(start, "val"))
                    for start in number.iterfind("{*}lvlOverride/{*}startOverride")
                },
            )
    return lists


def _depth(level: Element) -> int:
    return as_integer(attribute(level, "ilvl"))


def _depth_of(paragraph: Element, list_: List, styles: Styles) -> int:
    """A style need not state its depth, since the level names the style."""
    for each in styles.lineage(paragraph):
        if (style := attribute(each, "styleId")) and style in list_.depths_by_style:
            return list_.depths_by_style[style]
        if stated := value(each, "pPr/numPr/ilvl"):
            return as_integer(stated)
    return 0


def _shows_its_number(paragraph: Element, level: Element, styles: Styles) -> bool:
    """A hidden paragraph still counts: Word itself uses them to skip numbers."""
    if is_on(find(level, "rPr/vanish")):
        return False
    if runs := [text.getparent() for text in paragraph.iter("{*}t")]:
        return len(styles.hidden_among(runs, paragraph)) < len(runs)
    return not is_on(find(paragraph, "pPr/rPr/vanish"))


def _label(list_: List, depth: int, counts: dict[int, int], story: Story) -> str:
    level = list_.levels[depth]

    def written(placeholder: re.Match[str]) -> str:
        meant = int(placeholder[1]) - 1
        count, format_ = counts.get(meant, list_.start_at(meant)), list_.format_at(meant)
        if is_on(find(level, "isLgl")) and format_ != "decimalZero":
            format_ = "decimal"
        if (text := numeral(count, format_, story.styles.language)) is None:
            story.package.lacks.append(Lack.NUMBERING_STYLE)
        return str(count) if text is None else text

    label = re.sub("%([1-9])", written, value(level, "lvlText") or "")
    return label if value(level, "suff") == "nothing" else f"{label.rstrip()} "
