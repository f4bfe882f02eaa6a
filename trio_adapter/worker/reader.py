"""One document's way through a worker, from its bytes to its zip."""

import io
import sys
from functools import partial
from pathlib import PurePosixPath
from typing import BinaryIO

from docling.datamodel.base_models import InputFormat
from docling.datamodel.document import (
    InputDocument,
    build_invalid_input_errors,
    get_input_rejection_cause,
)
from docling.exceptions import ConversionError
from docling.pipeline.simple_pipeline import SimplePipeline
from docling_core.types.doc import DoclingDocument

from trio_adapter import errors
from trio_adapter.notices import Lack, Notice
from trio_adapter.worker import csv_files, formats, limits, markdown, pdf, photos, web_pages
from trio_adapter.worker.encodings import as_utf8
from trio_adapter.worker.export import write_bundle
from trio_adapter.worker.office import reading as office
from trio_adapter.worker.office.workbooks import WorkbookBackend


class Reader:
    def __init__(self) -> None:
        photos.keep_jpegs()
        sys.setrecursionlimit(limits.MOST_CALLS)
        self._options = formats.make_converter().format_to_options
        self._pipelines = {
            format_: option.pipeline_cls(option.pipeline_options)  # type: ignore[arg-type]
            for format_, option in self._options.items()
            if option.pipeline_cls is SimplePipeline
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
            with web_pages.parsed_here(), limits.named():
                document, notices = self._read(format_, name, content)
            _refuse_if_empty(document, notices)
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

    def _read(
        self, format_: InputFormat, name: str, content: bytes
    ) -> tuple[DoclingDocument, list[Notice]]:
        convert = partial(self._run, format_, name)
        if format_ in office.FORMATS:
            return office.read(format_, content, convert)
        if formats.is_plain_text(format_):
            content = as_utf8(content, is_html=format_ is InputFormat.HTML)
            if format_ is InputFormat.CSV:
                return csv_files.read(content, convert), []
            if format_ is not InputFormat.HTML:
                limits.check_text(content)
            if format_ is InputFormat.MD:
                content = markdown.with_raised_text_spelt_out(content)
        return convert(content), []

    def _run(self, format_: InputFormat, name: str, content: bytes) -> DoclingDocument:
        """As `DocumentConverter.convert` does, which cannot be told the format."""
        option = self._options[format_]
        backend = WorkbookBackend if format_ is InputFormat.XLSX else option.backend
        source = InputDocument(io.BytesIO(content), format_, backend, option.backend_options, name)
        try:
            if not source.valid:
                [error] = build_invalid_input_errors(source)
                raise ConversionError(error.error_message) from get_input_rejection_cause(source)
            result = self._pipelines[format_].execute(source, raises_on_error=True)
        finally:
            source.release()
        if result.errors:
            raise ConversionError(*(error.error_message for error in result.errors))
        return result.document


def _refuse_if_empty(document: DoclingDocument, notices: list[Notice]) -> None:
    has_text = document.tables or any(item.text.strip() for item in document.texts)
    if not has_text and not any(picture.image for picture in document.pictures):
        if Notice(Lack.IMPORTED_TEXT) in notices:
            raise errors.ImportedTextOnly(detail="the body holds nothing but altChunk parts")
        raise errors.NoText(detail="Docling found no text, table or picture")
