"""An Office file's way through Docling: edits before it, additions and notices after it."""

import io
import zipfile
from collections.abc import Callable
from contextlib import suppress

from docling.datamodel.base_models import InputFormat
from docling_core.types.doc import DoclingDocument
from lxml import etree

from trio_adapter.causes.notices import Notice
from trio_adapter.prepare.office.package import Package
from trio_adapter.prepare.office.repairs import DOCX, PPTX, XLSX, repair
from trio_adapter.prepare.office.sheet_text import add_text_boxes
from trio_adapter.prepare.office.skipped import lacks_of

FORMATS = {DOCX, PPTX, XLSX}


def read(
    format_: InputFormat, content: bytes, convert: Callable[[bytes], DoclingDocument]
) -> tuple[DoclingDocument, list[Notice]]:
    """A file that needs no edit is converted as it is."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        package = Package(archive)
        repair(format_, package)
        document = convert(package.rewritten() if package.edited else content)
        with suppress(etree.XMLSyntaxError):  # in a part that Docling did without
            if format_ is XLSX:
                add_text_boxes(package, document)
            package.lacks.extend(lacks_of(package, document))
    return document, [Notice(lack) for lack in dict.fromkeys(package.lacks)]
