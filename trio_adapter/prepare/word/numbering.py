"""Writes out the numbers that Word shows before headings. Docling counts them 1, 2, 3 instead."""

import re
from collections import defaultdict
from dataclasses import dataclass

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.office.markup import Element, as_integer, attribute, current, find
from trio_adapter.prepare.office.numerals import numeral
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.word.styles import Styles, add_run, is_on, put_in_list, value

DEPTHS = range(9)


@dataclass
class List:
    """A `w:num`. All lists of one definition share its count, unless they restart it."""

    definition: Element
    levels: dict[int, Element]
    restarts: dict[int, int]  # each holds once, for the first paragraph at its depth

    def format_at(self, depth: int) -> str:
        level = self.levels.get(depth)
        return attribute(None if level is None else level.find(".//{*}numFmt"), "val") or "decimal"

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


def write_out_numbers(package: Package, part: str) -> None:
    """Clauses that count along with headings get theirs too, as Docling derives them from its own.

    Any other list is left to Docling.
    """
    root, styles = package.parse(part), Styles(package, part)
    lists = _lists(package, part, styles)
    members = defaultdict(list)
    for paragraph in current(root, "p"):
        list_ = lists.get(attribute(styles.inherited(paragraph, "pPr/numPr/numId"), "val"))
        if list_:
            members[list_.definition].append((paragraph, list_))
    outlines = [each for each in members.values() if any(styles.is_heading(p) for p, _ in each)]
    if not outlines:
        return
    language = _language(package, part)
    for outline in outlines:
        counts: dict[int, int] = {}
        for paragraph, list_ in outline:
            depth = _depth_of(paragraph, list_, styles)
            if depth not in list_.levels or find(paragraph, "pPr/rPr/del") is not None:
                put_in_list(paragraph, 0, 0)
                continue
            list_.advance(counts, depth)
            if list_.format_at(depth) != "bullet":
                if _shows_its_number(paragraph, list_.levels[depth], styles):
                    add_run(paragraph, _label(list_, depth, counts, language, package.lacks))
                put_in_list(paragraph, 0, 0)
    package.store(part, root)


def _lists(package: Package, part: str, styles: Styles) -> dict[str | None, List]:
    roots = [package.parse(each) for each in package.linked(part, "numbering")]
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
    by_style = {value(level, "pStyle"): depth for depth, level in list_.levels.items()}
    for each in styles.lineage(paragraph):
        if (style := attribute(each, "styleId")) and style in by_style:
            return by_style[style]
        if stated := value(each, "pPr/numPr/ilvl"):
            return as_integer(stated)
    return 0


def _shows_its_number(paragraph: Element, level: Element, styles: Styles) -> bool:
    """A hidden paragraph still counts: Word itself uses them to skip numbers."""
    if is_on(find(level, "rPr/vanish")):
        return False
    if texts := paragraph.findall(".//{*}t"):
        return any(map(styles.is_shown, texts))
    return not is_on(find(paragraph, "pPr/rPr/vanish"))


def _label(
    list_: List, depth: int, counts: dict[int, int], language: str, lacks: list[Lack]
) -> str:
    level = list_.levels[depth]

    def written(placeholder: re.Match[str]) -> str:
        meant = int(placeholder[1]) - 1
        count, format_ = counts.get(meant, list_.start_at(meant)), list_.format_at(meant)
        if is_on(find(level, "isLgl")) and format_ != "decimalZero":
            format_ = "decimal"
        if (text := numeral(count, format_, language)) is None:
            lacks.append(Lack.NUMBERING_STYLE)
        return str(count) if text is None else text

    label = re.sub("%([1-9])", written, value(level, "lvlText") or "")
    return label if value(level, "suff") == "nothing" else f"{label.rstrip()} "


def _language(package: Package, part: str) -> str:
    path = "docDefaults/rPrDefault/rPr/lang"
    stated = (value(package.parse(each), path) for each in package.linked(part, "styles"))
    return next(filter(None, stated), "en")
