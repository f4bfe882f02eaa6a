"""Keeps the figures in a Word heading apart. Docling flattens it, and makes 105 of 10^5."""

from itertools import groupby

from trio_adapter.prepare.office.markup import Element, current, find
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.word.styles import Styles, is_on, value

FORMATTED = rb"w:(?:vertAlign|strike)\b"
_MARKS = {
    "superscript": ("<sup>", "</sup>"),
    "subscript": ("<sub>", "</sub>"),
    "struck": (" ", " "),
}


def spell_out_raised_text(package: Package, part: str) -> None:
    root, styles, is_edited = package.parse(part), Styles(package, part), False
    for heading in filter(styles.is_heading, current(root, "p")):
        shown = [text for text in heading.iter("{*}t") if text.text and styles.is_shown(text)]
        for look, stretch in groupby(shown, _look_of):
            texts = list(stretch)
            if look in _MARKS and any(text.text.strip() for text in texts):
                opening, closing = _MARKS[look]
                texts[0].text = opening + texts[0].text
                texts[-1].text += closing
                for text in texts:  # or a paragraph that Docling does not flatten is marked twice
                    for setting in text.getparent().findall("{*}rPr/{*}vertAlign"):
                        setting.getparent().remove(setting)
                is_edited = True
    if is_edited:
        package.store(part, root)


def _look_of(text: Element) -> str:
    run = text.getparent()
    return value(run, "rPr/vertAlign") or ("struck" if is_on(find(run, "rPr/strike")) else "")
