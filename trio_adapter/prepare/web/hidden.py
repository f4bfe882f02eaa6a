"""Removes what is hidden for good, and shows what a control on the page opens.

Docling drops a closed tab, and yet keeps whatever is hidden inside a table.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from string import digits

from trio_adapter.causes.notices import Lack
from trio_adapter.prepare.draft import Draft
from trio_adapter.prepare.web.tree import CELLS, HEADINGS, ROW_GROUPS, Element, Text

_TABLE_PARTS = {"tr", *CELLS, *ROW_GROUPS}
# These name the elements that a control opens. So does a link to "#name", or a string in a script.
_NAMING_TARGETS = ["aria-controls", "aria-owns", "popovertarget", "commandfor"]
_POINTING = re.compile(r"href|data-.*(?:target|toggle|tab|open).*|on(?:click|change|mouseover)")
_LINK_WITHIN = ("#", "javascript:")
_TARGET = re.compile(r"""(?:^#?|['"]#?|,\s*#?)([\w:.-]+)(?=$|['",])""")
# An ID, a class, or the start of an ID as in "tab" + number.
_LOOKED_UP = re.compile(r"""(?:ById\(\s*['"]|['"]#|\(['"](?=\.))([\w:.-]+)['"]\s*(\+?)""")
_CALLED = re.compile(r"\b(\w+)\(")
_DEFINED = re.compile(r"\bfunction (\w+)")
_PANEL = re.compile(r"(?i)\btabs?[-_]*(?:pane|content)|accordion")
_NEXT = re.compile(r"nextElementSibling|\.next\(")
_TOGGLE = re.compile(r"(?i)accordion|collapsible|toggle")
# Shown only by a browser that lacks the element itself.
_WITH_A_FALLBACK = {"iframe", "video", "audio"}
_INVISIBLE = {"hidden", "collapse"}
_VISIBILITY = re.compile(r"(?i)(?<![\w-])visibility\s*:[^;]*")


def is_hidden(element: Element) -> bool:
    return (
        "hidden" in element.attributes
        or element.style("display") == "none"
        or element.style("visibility") in _INVISIBLE
        or element.style("opacity") == "0"
    )


def _fades_in(element: Element) -> bool:
    """Site builders store so what appears as the reader scrolls to it."""
    moves = any(map(element.style, ["transform", "transition", "animation"]))
    is_laid_out = element.style("display") != "none" and "hidden" not in element.attributes
    return element.style("opacity") == "0" and moves and is_laid_out


def keep_what_can_be_seen(page: Element, scripts: list[str], draft: Draft) -> None:
    _open_panels(page, _targets_of_clicks(page, scripts), draft.keeps_hidden)
    _hand_down_invisibility(page)
    for element in page.elements(*_WITH_A_FALLBACK):
        if not any(element.elements(*HEADINGS, "table")):  # else its end tag was forgotten
            element.children = []
    for parent in page.elements():
        if hidden := set(filter(is_hidden, parent.child_elements())):
            if any(each.name in _TABLE_PARTS and each.first_words() for each in hidden):
                draft.lacks.append(Lack.HIDDEN_CELLS)
            for each in hidden:
                each.children = []
            gone = {each for each in hidden if not _keeps_its_place(each)}
            parent.children = [child for child in parent.children if child not in gone]


def _hand_down_invisibility(page: Element) -> None:
    """Unlike `display`, `visibility` can be switched on again inside what it hides."""
    elements = list(page.elements())
    partly_seen: set[Element] = set()
    for each in reversed(elements):
        if each.style("visibility") == "visible" or partly_seen.intersection(each.child_elements()):
            partly_seen.add(each)
    for each in elements:
        if each in partly_seen and each.style("visibility") in _INVISIBLE:
            each.attributes["style"] = _VISIBILITY.sub("", each.get("style"))
            each.children = [Text(" ") if isinstance(c, Text) else c for c in each.children]
            for child in each.child_elements():
                if child.style("visibility") != "visible":
                    child.attributes["style"] = f"{child.get('style')};visibility:hidden"


def _keeps_its_place(element: Element) -> bool:
    is_removed = "hidden" in element.attributes or element.style("display") == "none"
    return element.name in {"li", *CELLS} and not is_removed


def _targets_of_clicks(page: Element, scripts: list[str]) -> set[str]:
    """Scripts are not run. One that handles clicks may open any element that it looks up."""
    called = {name for each in page.elements() for name in _CALLED.findall(each.get("onclick"))}
    return {
        name + plus
        for script in scripts
        if "click" in script or not called.isdisjoint(_DEFINED.findall(script))
        for name, plus in _LOOKED_UP.findall(script)
    }


def _open_panels(page: Element, targets: set[str], keeps_hidden_cells: bool) -> None:
    """Only a control that can itself be seen, or be brought up, opens anything."""
    # A script shows the whole page once it has loaded.
    always = {"html", "body", *(_TABLE_PARTS if keeps_hidden_cells else [])}
    closed: dict[str, list[Element]] = defaultdict(list)  # by each of their names
    seen = [page]
    while seen:
        element = seen.pop()
        for target in [*_targets_of(element), *_values_of(element)]:
            targets.add(target)
            seen += map(_shown, filter(_is_closed, closed.pop(target, [])))
        before = None
        for child in element.child_elements():
            if not _is_closed(child):
                seen.append(child)
            elif (
                child.name in always
                or _names_of(child) & targets
                or _is_a_panel(child, before)
                or _fades_in(child)
            ):
                seen.append(_shown(child))
            else:
                for name in _names_of(child):
                    closed[name].append(child)
            before = child


def _is_closed(element: Element) -> bool:
    return is_hidden(element) or element.get("aria-hidden") == "true"


def _names_of(element: Element) -> set[str]:
    classes = (f".{name}" for name in element.get("class").split())
    return {element.get("id"), element.get("id").rstrip(digits) + "+", *classes}


def _targets_of(control: Element) -> Iterator[str]:
    for attribute, value in control.attributes.items():
        if attribute in _NAMING_TARGETS:
            yield from value.split()
        elif _POINTING.fullmatch(attribute) and (
            attribute != "href" or value.startswith(_LINK_WITHIN)
        ):
            yield from _TARGET.findall(value)


def _values_of(control: Element) -> Iterator[str]:
    """A script may take any of them for the name of a panel."""
    if control.name in {"button", "option"}:
        for attribute, value in control.attributes.items():
            if attribute.startswith(("data-", "value")):
                yield from _TARGET.findall(value)


def _is_a_panel(element: Element, before: Element | None) -> bool:
    """Whether it says that it is one, or follows a button that says so."""
    if element.get("role") == "tabpanel" or element.get("hidden").lower() == "until-found":
        return True
    if _PANEL.search(element.get("class")) or element.get("x-show"):
        return True
    label = element.get("aria-labelledby")  # its control, unless that is its own heading
    if label and all(each.get("id") != label for each in element.elements()):
        return True
    return bool(before and any(map(_opens_the_next, [before, *before.child_elements()])))


def _opens_the_next(control: Element) -> bool:
    if is_hidden(control):
        return False
    if _NEXT.search(control.get("onclick")):
        return True
    is_toggle = "aria-expanded" in control.attributes or _TOGGLE.search(control.get("class"))
    return bool(is_toggle) and not any(_targets_of(control))


def _shown(element: Element) -> Element:
    for attribute in ("hidden", "aria-hidden", "style"):
        element.attributes.pop(attribute, None)
    return element
