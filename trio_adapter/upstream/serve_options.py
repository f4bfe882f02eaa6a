"""The options that docling-serve gets with a document. The operator's own win over all of them."""

from trio_adapter.settings import Kind, Settings
from trio_adapter.upstream.protocol import Document, Fields

AS_ZIP = [
    ("target_type", "zip"),
    ("to_formats", "json"),
    ("to_formats", "md"),
    ("image_export_mode", "referenced"),
]
# Of a caller's fields. Others, such as `callbacks`, can make the server call a URL.
_FORWARDED = {
    "pipeline",
    "vlm_pipeline_preset",
    "do_formula_enrichment",
    "do_ocr",
    "force_ocr",
    "ocr_engine",
    "ocr_preset",
    "ocr_lang",
}
_DEFAULTS = {
    "pipeline": "standard",  # some servers fail every request that names none
    "do_pdf_heading_hierarchy": "true",  # or all of a PDF's headings are on one level
}


def options_for(document: Document) -> Fields:
    options = [(name, value) for name, value in document.fields if name in _FORWARDED and value]
    if document.is_from_lightrag or document.needs_ocr:
        # LightRAG forces OCR unless told otherwise, which would replace good text by a reading.
        options = [(name, value) for name, value in options if name != "force_ocr"]
    if document.needs_ocr:
        options.append(("force_ocr", "true"))
    return options + [each for each in _DEFAULTS.items() if each[0] not in dict(options)]


def may_force_ocr(settings: Settings, document: Document) -> bool:
    """Whether a second conversion, with OCR forced, is allowed and could read a PDF better."""
    if settings.kind is not Kind.DOCLING_SERVE or not document.name.lower().endswith(".pdf"):
        return False
    fixed = dict(settings.adapter_upstream_options)
    sent = Document(document.name, document.file, [*options_for(document), *fixed.items()])
    is_settled = "force_ocr" in fixed or sent.forces_ocr or dict(sent.fields)["pipeline"] == "vlm"
    return not (is_settled or sent.declines_ocr or document.declines_ocr)
