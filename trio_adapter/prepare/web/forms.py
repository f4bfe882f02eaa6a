"""Writes a checkbox as the sign of its state, before its label."""

from trio_adapter.prepare.web.hidden import is_hidden
from trio_adapter.prepare.web.tree import Element, Text

CHECKED, UNCHECKED = "\u2612", "\u2610"

# Docling takes an element of such a class for an empty box, or for the label of one.
_CLASSES_OF_BOXES = {"checkbox", "checkbox-box", "checkbox-input", "checkbox-label"}


def write_out_checkboxes(page: Element) -> None:
    boxes = list(filter(_is_a_box, page.elements()))
    if not boxes:
        return
    labels = _labels_by_box(page, boxes)
    for box in boxes:
        is_checked = "checked" in box.attributes or box.get("aria-checked") == "true"
        sign = CHECKED if is_checked else UNCHECKED
        if box.name == "input":
            box.name = "span"
        labels.get(box, box).start_with(sign)
        box.children = [Text(" "), *box.children, Text(" ")]
    for element in page.elements():
        if not _CLASSES_OF_BOXES.isdisjoint(element.get("class").split()):
            del element.attributes["class"]


def drop_unseen_values(page: Element) -> None:
    """Docling indexes a password, and the name under which an empty field is sent."""
    for field in page.elements("input"):
        if field.get("type").lower() != "hidden":
            field.attributes.pop("name", None)
        if field.get("type").lower() == "password":
            field.attributes.pop("value", None)


def _is_a_box(element: Element) -> bool:
    if element.name == "input":
        return element.get("type").lower() in {"checkbox", "radio"}
    return element.get("role") in {"checkbox", "radio"} and element.get("aria-checked") != ""


def _labels_by_box(page: Element, boxes: list[Element]) -> dict[Element, Element]:
    by_id = {box.get("id"): box for box in boxes if box.get("id")}
    labels: dict[Element, Element] = {}
    for label in page.elements("label"):
        inside = filter(_is_a_box, label.elements(skipping={"label"}))
        box = next(inside, None) or by_id.get(label.get("for"))
        if box and label.first_words() and not is_hidden(label):
            labels.setdefault(box, label)
    return labels
