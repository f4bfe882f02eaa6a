"""Mends the shapes of a whole page that Docling reads in part, slowly or not at all."""

from trio_adapter.prepare.web.tree import BLOCKS, Element, Text, tour

_MOST_BREAKS = 200  # directly inside one element
_DEEPEST = 150  # Docling runs out of stack at some hundreds.
_WRAPPERS = {"div", "center", "blockquote", "section", "span", "font", "b", "i", "u", "a", "small"}


def pass_for_a_plain_page(page: Element) -> None:
    """Docling takes an annual report with inline XBRL for a file that needs its taxonomy."""
    for root in page.child_elements():
        kept = (each for each in root.attributes.items() if "/inlineXBRL" not in each[1])
        root.attributes = dict(kept)


def keep_what_is_outside_the_body(page: Element) -> None:
    """A browser shows that too. Docling does only if there is no body."""
    bodies = list(page.elements("body"))
    if bodies and (bodies[1:] or page.first_words(skipping={"head", "title", "body"})):
        for body in bodies:
            body.name, body.attributes = "div", {}
        for title in page.elements("title"):
            title.children = []


def show_the_title_of_a_blank_page(page: Element) -> None:
    """It is all that there is to index of a frameset, or of a page that a script fills."""
    body, title = (next(page.elements(name), None) for name in ("body", "title"))
    is_blank = body and not body.first_words(skipping={"noscript", "template"})
    if body and title and is_blank and not any(body.elements("img")):
        body.children.append(Element("p", children=title.children))


def flatten_deep_wrappers(page: Element) -> None:
    depth, deep = 0, []
    for node, is_closing in tour(page):
        if isinstance(node, Element):
            depth += -1 if is_closing else 1
            if depth == _DEEPEST and not is_closing:
                deep.append(node)
    for element in (each for top in deep for each in top.elements()):
        children: list[Element | Text] = []
        waiting = element.children[::-1]
        while waiting:
            node = waiting.pop()
            if isinstance(node, Element) and node.name in _WRAPPERS:
                edge = [Element("p")] if node.name in BLOCKS else []  # which ends a line
                waiting += [*edge, *reversed(node.children), *edge]
            else:
                children.append(node)
        element.children = children


def wrap_many_breaks(page: Element) -> None:
    """Docling looks each `<br>` up among its siblings, which takes quadratic time."""
    for parent in page.elements():
        breaks = [child for child in parent.child_elements() if child.name == "br"]
        if len(breaks) > _MOST_BREAKS:
            for each in breaks:
                each.name, each.attributes, each.children = "span", {}, [Element("br")]
