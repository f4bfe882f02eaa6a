"""What an OpenDocument file's styles say about its sheets and cells."""

from functools import cache

from trio_adapter.prepare.office.markup import Element, attribute, name_of
from trio_adapter.prepare.office.symbols import characters_of
from trio_adapter.prepare.sheets.runs import Look


class Styles:
    def __init__(self) -> None:
        self._properties: dict[str, dict[str, str]] = {}
        self._families: dict[str | None, str | None] = {}  # of fonts, by their names in this file
        self._font_of = cache(self._find_font)

    def add_fonts(self, fonts: Element) -> None:
        self._families |= {attribute(f, "name"): attribute(f, "font-family") for f in fonts}

    def add(self, styles: Element) -> None:
        for style in styles.iterfind("*"):
            elements = [style, *(each for each in style if name_of(each).endswith("-properties"))]
            properties = {k.rpartition("}")[2]: v for each in elements for k, v in each.items()}
            if name_of(style) == "date-style" and style.find("{*}day") is None:
                properties.pop("automatic-order", None)  # A month is not to be given a day.
            self._properties[attribute(style, "name") or ""] = properties

    def get(self, style: str | None, name: str) -> str:
        """The property, which the style may have inherited."""
        seen = set()
        while style and style not in seen:
            seen.add(style)
            properties = self._properties.get(style, {})
            if name in properties:
                return properties[name]
            style = properties.get("parent-style-name")
        return ""

    def is_bold(self, style: str | None) -> bool:
        return self.get(style, "font-weight") in {"bold", "600", "700", "800", "900"}

    def follows_locale(self, style: str | None) -> bool:
        """Whether the reader's computer decides on the order of day, month and year."""
        return self.get(self.get(style, "data-style-name"), "automatic-order") == "true"

    def symbols(self, styles: list[str | None]) -> dict[int, str]:
        """What the letters stand for, if the first of those styles to name a font has symbols."""
        return characters_of(next(filter(None, map(self._font_of, styles)), ""))

    def _find_font(self, style: str | None) -> str:
        font = self.get(style, "font-name") or self.get(style, "font-family")
        return (self._families.get(font) or font).strip("'")

    def look(self, styles: list[str | None]) -> Look:
        """Of text in those styles, from the innermost span's to its cell's."""
        position, line = (
            next(filter(None, (self.get(style, name) for style in styles)), "")
            for name in ("text-position", "text-line-through-style")
        )
        position = position.partition(" ")[0].rstrip("%")
        if position.strip("0."):
            return "sub" if position.startswith(("sub", "-")) else "sup"
        return "" if line in {"", "none"} else "struck"
