"""One document's way through a worker, from its bytes to its zip."""

import io
import sys
from pathlib import PurePosixPath
from typing import BinaryIO

from docling.datamodel.base_models import InputFormat
from docling.datamodel.document import InputDocument
from docling.exceptions import ConversionError
from docling.pipeline.simple_pipeline import SimplePipeline
from docling_core.types.doc import DoclingDocument

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Notice
from trio_adapter.child.frames import Reply, Request
from trio_adapter.local import formats, images, limits, patches, pdf, photos
from trio_adapter.local.export import write_bundle


class Reader:
    def __init__(self) -> None:
        patches.check()
        photos.keep_jpegs()
        sys.setrecursionlimit(limits.MOST_CALLS)
        self._options = formats.make_converter().format_to_options
        self._pipelines = {
            format_: option.pipeline_cls(option.pipeline_options)  # type: ignore[arg-type]
            for format_, option in self._options.items()
            if option.pipeline_cls is SimplePipeline
        }

    def answer(self, request: Request, content: bytes, output: BinaryIO) -> Reply:
        """Writes the zip, and returns what it lacks."""
        name = request.name
        name = f"document{name}" if name.startswith(".") else name  # or Docling sees no suffix
        format_ = self._readable_format(name, content)
        notices: list[Notice] = []
        if format_ is InputFormat.PDF:
            document, notices = pdf.read(request._replace(name=name), content)
        elif format_ is InputFormat.IMAGE:
            document, notices = images.read(request._replace(name=name), content)
        else:
            with limits.named():
                document = self._run(format_, name, content)
            _refuse_if_empty(document)
        write_bundle(document, PurePosixPath(name).stem, output)
        return Reply(notices)

    def _readable_format(self, name: str, content: bytes) -> InputFormat:
        format_ = formats.format_of(name, content)
        if format_ is None:
            raise errors.UnsupportedType(detail="Docling does not know the file's format")
        if format_ not in self._options and format_ is not InputFormat.IMAGE:
            reason = formats.LEFT_OUT.get(format_, "needs a model")
            raise errors.UnsupportedType(detail=f"the format {format_.value} {reason}")
        return format_

    def _run(self, format_: InputFormat, name: str, content: bytes) -> DoclingDocument:
        """`DocumentConverter` would quote the name in its errors, where it may pass for a cause."""
        option = self._options[format_]
        backend = option.backend
        source = InputDocument(io.BytesIO(content), format_, backend, option.backend_options, name)
        try:
            if not source.valid:
                reason, cause = patches.rejection_of(source)
                raise ConversionError(reason) from cause
            result = self._pipelines[format_].execute(source, raises_on_error=True)
        finally:
            source.release()
        if result.errors:
            raise ConversionError(*(error.error_message for error in result.errors))
        return result.document


def _refuse_if_empty(document: DoclingDocument) -> None:
    has_text = document.tables or any(item.text.strip() for item in document.texts)
    if not has_text and not any(picture.image for picture in document.pictures):
        raise errors.NoText(detail="Docling found no text, table or picture")
