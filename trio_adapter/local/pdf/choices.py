"""What the lists in a form show. The parser gives a choice's code, and nothing for several."""

from contextlib import suppress

import pikepdf
from docling_core.types.doc.page import PdfWidget
from pikepdf import Array, Object, String

from trio_adapter.local.pdf.own_pages import holder_of

KIND = "/Ch"


def spell_out(widgets: list[PdfWidget], page: pikepdf.Page) -> None:
    fields = [each for each in _items(page.obj.get("/Annots")) if _is_a_widget(each)]
    for widget, field in zip(widgets, fields, strict=True) if len(fields) == len(widgets) else ():
        if widget.widget_field_type == KIND:
            with suppress(pikepdf.PikepdfError, ValueError):  # Then the parser's value stands.
                widget.widget_text = _chosen_in(field)


def _chosen_in(field: Object) -> str:
    options, chosen = (_items(holder_of(key, field).get(key)) for key in ("/Opt", "/V"))
    pairs = filter(None, map(_items, options))
    labels = {str(pair[0]): str(pair[-1]) for pair in pairs}
    codes = (str(each) for each in chosen if isinstance(each, String))
    return ", ".join(labels.get(code, code) for code in codes)


def _is_a_widget(annotation: Object) -> bool:
    return isinstance(annotation, pikepdf.Dictionary) and annotation.get("/Subtype") == "/Widget"


def _items(value: Object | None) -> list[Object]:
    if isinstance(value, Array):
        return list(value.as_list())
    return [] if value is None else [value]
