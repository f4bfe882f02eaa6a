"""Writes out the state of checkboxes and drop-down fields, which Docling does not give."""

from trio_adapter.prepare.office.markup import (
    Element,
    as_integer,
    attribute,
    find,
    name_of,
    remove,
)
from trio_adapter.prepare.office.symbols import EMPTY, TICKED, signs_of
from trio_adapter.prepare.word.spacing import keep_apart
from trio_adapter.prepare.word.story import Story, new_text, write
from trio_adapter.prepare.word.styles import is_on, value


def write_out_checkboxes(story: Story) -> None:
    keep_apart([*_of_controls(story), *_of_fields(story), *_of_symbols(story)])


def _of_controls(story: Story) -> list[Element]:
    """Its state counts, since its sign can be any character of any font."""
    boxes = []
    for setting in story.root.findall(".//{*}sdt/{*}sdtPr/{*}checkbox"):
        control = setting.getparent().getparent()
        sign = next(control.iter("{*}t", "{*}sym"), None)
        if sign is not None:
            label = (sign.text or "").lstrip()[1:]
            box = new_text(control, (TICKED if is_on(find(setting, "checked")) else EMPTY) + label)
            sign.getparent().replace(sign, box)
            boxes.append(box)
        remove(setting)  # or Docling takes the sign away again
    return boxes


def _of_fields(story: Story) -> list[Element]:
    boxes = []
    for setting in story.all("checkBox"):
        state = find(setting, "checked")
        is_ticked = is_on(find(setting, "default") if state is None else state)
        boxes.append(_write_at_field(setting, TICKED if is_ticked else EMPTY))
    return boxes


def _of_symbols(story: Story) -> list[Element]:
    boxes = []
    for symbol in story.all("sym"):
        code = as_integer(attribute(symbol, "char"), base=16)
        if sign := signs_of(attribute(symbol, "font")).get(code):
            symbol.getparent().replace(symbol, box := new_text(symbol, sign))
            boxes.append(box)
    for fonts in story.all("rFonts"):
        run = fonts.getparent().getparent()
        if (signs := signs_of(attribute(fonts, "ascii"))) and name_of(run) == "r":
            for words in run.iterfind("{*}t"):
                if (text := (words.text or "").translate(signs)) != (words.text or ""):
                    write(words, text)
                    boxes.append(words)
    return boxes


def write_out_choices(story: Story) -> None:
    """A drop-down form field stores its entries and the number of the chosen one, but no text."""
    for choices in story.all("ddList"):
        entries = dict(enumerate(choices.iterfind("{*}listEntry")))
        chosen = as_integer(value(choices, "result") or value(choices, "default"))
        _write_at_field(choices, attribute(entries.get(chosen), "val") or "")


def _write_at_field(setting: Element, text: str) -> Element:
    field_start = setting.getparent().getparent()
    field_start.addprevious(words := new_text(setting, text))
    return words
