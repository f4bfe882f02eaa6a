"""Which formats are read, with which options, and which of them a file is in."""

from docling import document_converter as docling
from docling.datamodel import backend_options
from docling.datamodel.base_models import InputFormat
from docling.datamodel.pipeline_options import NativePdfPipelineOptions
from docling.pipeline.simple_pipeline import SimplePipeline

from trio_adapter.local import patches

# Docling needs no model for these, and yet a worker cannot read them.
LEFT_OUT = {
    **dict.fromkeys(
        [InputFormat.DOC, InputFormat.PPT, InputFormat.RTF, InputFormat.XLS], "needs LibreOffice"
    ),
    InputFormat.XML_XBRL: "must fetch its taxonomy",
    InputFormat.EBCDIC: "needs a description of its records",
    InputFormat.DCLX: "is unpacked to disk, where a killed worker would leave it",
}


def make_converter() -> docling.DocumentConverter:
    """For PDF, and for every format that the installed Docling reads without a model."""
    defaults = docling.DocumentConverter().format_to_options
    simple = [each for each, option in defaults.items() if option.pipeline_cls is SimplePipeline]
    allowed = [each for each in [InputFormat.PDF, *simple] if each not in LEFT_OUT]
    return docling.DocumentConverter(allowed_formats=allowed, format_options=_options())


def _options() -> dict[InputFormat, docling.FormatOption]:
    # `fetch_images` decodes embedded pictures. Remote and local fetching are separate, and off.
    pictures = {"fetch_images": True}
    markdown = backend_options.MarkdownBackendOptions.model_validate(pictures)
    asciidoc = backend_options.AsciiDocBackendOptions.model_validate(pictures)
    # By default all that precedes the first heading counts as furniture, which LightRAG drops.
    html = backend_options.HTMLBackendOptions.model_validate(pictures | {"infer_furniture": False})
    # At its own timeout Docling would pass the raw source off as the result.
    latex = backend_options.LatexBackendOptions.model_validate({"parse_timeout": None})
    pdf = NativePdfPipelineOptions(generate_picture_images=True, generate_page_images=False)
    return {
        InputFormat.ASCIIDOC: docling.AsciiDocFormatOption(backend_options=asciidoc),
        InputFormat.HTML: docling.HTMLFormatOption(backend_options=html),
        InputFormat.LATEX: docling.LatexFormatOption(backend_options=latex),
        InputFormat.MD: docling.MarkdownFormatOption(backend_options=markdown),
        InputFormat.MHTML: docling.HTMLFormatOption(backend_options=html),
        InputFormat.PDF: docling.NativePdfFormatOption(pipeline_options=pdf),
    }


def format_of(name: str, content: bytes) -> InputFormat | None:
    guess = patches.guess_format(name, content)
    if guess is InputFormat.JSON_DOCLING and b'"DoclingDocument"' not in content:
        return None
    return guess
