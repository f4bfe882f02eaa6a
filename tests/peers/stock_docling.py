"""Docling with the options that it comes with, which is how Atlas runs it."""

import io
import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory


@cache
def converter():
    from docling.document_converter import DocumentConverter

    return DocumentConverter()


def saved_as_by_atlas(document, folder_name="out"):
    from docling_core.types.doc import ImageRefMode

    with TemporaryDirectory() as temporary:
        folder = Path(temporary, folder_name)
        folder.mkdir()
        options = {"artifacts_dir": folder / "assets", "image_mode": ImageRefMode.REFERENCED}
        document.save_as_json(folder / "a.json", **options)
        document.save_as_markdown(folder / "a.md", **options)
        return Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()


def convert(name, content):
    """Any format but PDF and images, for which these options need models."""
    from docling_core.types.io import DocumentStream

    return converter().convert(DocumentStream(name=name, stream=io.BytesIO(content))).document


def stock_docling(upload):
    return saved_as_by_atlas(convert(upload.name, upload.content))
