"""Where a shape stands on its slide."""

from collections.abc import Iterator
from itertools import islice

from trio_adapter.prepare.office.markup import Element, attribute, find, name_of
from trio_adapter.prepare.office.package import Package

SHAPES = ("{*}sp", "{*}pic", "{*}graphicFrame", "{*}cxnSp")
OF_THE_WHOLE_SLIDE = {"title", "ctrTitle", "dt", "ftr", "sldNum"}  # kinds of placeholder


class Places:
    """A placeholder without a place of its own has that of its layout, or else of its master."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._placeholders: dict[tuple[str, str], list[tuple[str, Element]]] = {}

    def of(self, shape: Element, part: str) -> Element | None:
        if (place := own_place(shape)) is not None:
            return place
        inherited = map(own_place, self.models_of(shape, part))
        return next((place for place in inherited if place is not None), None)

    def models_of(self, shape: Element, part: str) -> Iterator[Element]:
        """The placeholders from which it inherits: its layout's, and then its master's."""
        if slot_of(shape) is None:
            return
        for layout, model in self._models(part, "slideLayout"):
            if _index(model) == _index(shape):
                yield model
                yield from self.models_of(model, layout)
                return
        masters = (model for _, model in self._models(part, "slideMaster"))
        yield from islice((model for model in masters if _kind(model) == _kind(shape)), 1)

    def _models(self, part: str, kind: str) -> list[tuple[str, Element]]:
        if (part, kind) not in self._placeholders:
            self._placeholders[part, kind] = [
                (owner, shape)
                for owner in self._package.linked(part, kind)
                for shape in self._package.parse(owner).iter(*SHAPES)
                if slot_of(shape) is not None
            ]
        return self._placeholders[part, kind]


def own_place(shape: Element) -> Element | None:
    return find(shape, "xfrm" if name_of(shape) == "graphicFrame" else "spPr/xfrm")


def slot_of(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def _index(shape: Element) -> str:
    return attribute(slot_of(shape), "idx") or "0"


def _kind(shape: Element) -> str:
    kind = (attribute(slot_of(shape), "type") or "").replace("ctrTitle", "title")
    return kind if kind in OF_THE_WHOLE_SLIDE else "body"
