"""One document's way through a worker, from its bytes to its zip."""

import io
from pathlib import PurePosixPath
from typing import BinaryIO

from docling.datamodel.base_models import InputFormat
from docling.datamodel.document import (
    ConversionResult,
    InputDocument,
    build_invalid_input_errors,
    get_input_rejection_cause,
)
from docling.datamodel.settings import DEFAULT_PAGE_RANGE, DocumentLimits, PageRange
from docling.exceptions import ConversionError
from docling_core.types.doc import DoclingDocument

from trio_adapter import errors
from trio_adapter.notices import Notice
from trio_adapter.worker import formats, pdf, photos
from trio_adapter.worker.encodings import as_utf8
from trio_adapter.worker.export import write_bundle
from trio_adapter.worker.repairs import repaired


class Reader:
    def __init__(self) -> None:
        photos.keep_jpegs()
        self._options = formats.make_converter().format_to_options
        self._pipelines = {
            format_: option.pipeline_cls(option.pipeline_options)  # type: ignore[arg-type]
            for format_, option in self._options.items()
        }

    def convert(
        self, name: str, content: bytes, declines_ocr: bool, bundle: BinaryIO
    ) -> list[Notice]:
        """Writes the zip, and returns what it lacks."""
        name = f"document{name}" if name.startswith(".") else name  # or Docling sees no suffix
        format_ = self._readable_format(name, content)
        if format_ is InputFormat.PDF:
            document, notices = pdf.read(name, content, declines_ocr)
        else:
            document, notices = self._read_whole(format_, name, content), []
        write_bundle(document, PurePosixPath(name).stem, bundle)
        return notices

    def _readable_format(self, name: str, content: bytes) -> InputFormat:
        format_ = formats.format_of(name, content)
        formats.refuse_by_container(format_, content)
        if format_ is InputFormat.IMAGE:
            raise errors.NoText(detail="the file is an image")
        if format_ is None:
            raise errors.UnsupportedType(detail="Docling does not know the file's format")
        if format_ not in self._options:
            reason = formats.LEFT_OUT.get(format_, "needs a model")
            raise errors.UnsupportedType(detail=f"the format {format_.value} {reason}")
        return format_

    def _read_whole(self, format_: InputFormat, name: str, content: bytes) -> DoclingDocument:
        if formats.is_plain_text(format_):
            content = as_utf8(content, is_html=format_ is InputFormat.HTML)
        result = self._run(format_, name, repaired(format_, content))
        if result.errors:
            raise ConversionError(*(error.error_message for error in result.errors))
        document = result.document
        has_text = document.tables or any(item.text.strip() for item in document.texts)
        if not has_text and not any(picture.image for picture in document.pictures):
            raise errors.NoText(detail="Docling found no text, table or picture")
        return document

    def _run(
        self, format_: InputFormat, name: str, content: bytes, pages: PageRange = DEFAULT_PAGE_RANGE
    ) -> ConversionResult:
        """As `DocumentConverter.convert` does, which cannot be told the format."""
        option = self._options[format_]
        limits = DocumentLimits(page_range=pages)
        source = InputDocument(
            io.BytesIO(content), format_, option.backend, option.backend_options, name, limits
        )
        try:
            if not source.valid:
                [error] = build_invalid_input_errors(source)
                raise ConversionError(error.error_message) from get_input_rejection_cause(source)
            return self._pipelines[format_].execute(source, raises_on_error=True)
        finally:
            source.release()
