"""The properties of a Word paragraph or run: its own, or else those that its style inherits."""

import re
from collections.abc import Iterable, Iterator

from trio_adapter.prepare.office.markup import Element, as_integer, attribute, find, name_of
from trio_adapter.prepare.office.package import Package

_BODY_TEXT = 9  # the outline level of all that is no heading


def value(element: Element | None, path: str) -> str | None:
    return attribute(find(element, path), "val")


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in {"0", "false", "off"}


class Styles:
    def __init__(self, package: Package, part: str) -> None:
        root = next(map(package.parse, package.linked(part, "styles")), None)
        styles = [] if root is None else root.iterfind("{*}style")
        self.by_id = {attribute(style, "styleId"): style for style in styles}
        self.language = value(root, "docDefaults/rPrDefault/rPr/lang") or "en"
        self.can_hide = any(find(each, "rPr/vanish") is not None for each in self.by_id.values())

    def lineage(self, element: Element) -> Iterator[Element]:
        """A paragraph or run, then its style, then the styles on which that is based."""
        yield element
        name, seen = value(element, "pPr/pStyle") or value(element, "rPr/rStyle"), set()
        while name and name in self.by_id and name not in seen:
            seen.add(name)
            yield self.by_id[name]
            name = value(self.by_id[name], "basedOn")

    def inherited(self, element: Element, path: str) -> Element | None:
        settings = (find(each, path) for each in self.lineage(element))
        return next((setting for setting in settings if setting is not None), None)

    def is_heading(self, paragraph: Element) -> bool:
        """Docling goes by a style's name as well as by the outline level."""
        level = attribute(self.inherited(paragraph, "pPr/outlineLvl"), "val")
        return as_integer(level, _BODY_TEXT) < _BODY_TEXT or any(
            re.search("(?i)heading|title", f"{attribute(each, 'styleId')} {value(each, 'name')}")
            for each in self.lineage(paragraph)
        )

    def of_run(self, run: Element) -> dict[str, Element]:
        """Its settings by their names, without those of its paragraph."""
        if (own := find(run, "rPr")) is None:
            return {}
        settings = {name_of(setting): setting for setting in own}
        if "rStyle" in settings:
            for each in self.lineage(run):
                for setting in each.iterfind("{*}rPr/*"):
                    settings.setdefault(name_of(setting), setting)
        return settings

    def hidden_among(self, runs: Iterable[Element], paragraph: Element) -> list[Element]:
        by_default = self.inherited(paragraph, "rPr/vanish")
        return [run for run in runs if is_on(self.of_run(run).get("vanish", by_default))]
