"""Writes a converted document as the zip that LightRAG expects."""

import base64
import hashlib
import io
import mimetypes
import zipfile
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from docling_core.types.doc import DoclingDocument, ImageRefMode, TableCell, TableData

from trio_adapter.local.flat_markdown import flat_markdown
from trio_adapter.local.json_pieces import pieces_of


class SettledTable(TableData):
    """Docling builds the grid anew at each use, which would take longer than the conversion."""

    @cached_property
    def grid(self) -> list[list[TableCell]]:
        return super().grid


def write_bundle(document: DoclingDocument, stem: str, target: BinaryIO) -> None:
    for table in document.tables:
        table.data = SettledTable.model_construct(**dict(table.data))
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as bundle:
        _move_pictures(document, bundle)
        markdown = flat_markdown(document) or document.export_to_markdown(
            image_mode=ImageRefMode.REFERENCED
        )
        with io.BufferedWriter(bundle.open(f"{stem}.json", "w")) as member:
            member.writelines(pieces_of(document))
        bundle.writestr(f"{stem}.md", markdown)


def _move_pictures(document: DoclingDocument, bundle: zipfile.ZipFile) -> None:
    """A picture that recurs, such as the background of every slide, is stored once."""
    paths: dict[bytes, Path] = {}
    for number, picture in enumerate(document.pictures):
        # Not by `pil_image`, which refuses a large photo and keeps every bitmap in memory.
        if picture.image and (uri := str(picture.image.uri)).startswith("data:"):
            content = base64.b64decode(uri.partition(",")[2])
            digest = hashlib.sha256(content).digest()
            if digest not in paths:
                suffix = mimetypes.guess_extension(picture.image.mimetype) or ".png"
                paths[digest] = Path(f"assets/image_{number:06}{suffix}")
                bundle.writestr(str(paths[digest]), content, zipfile.ZIP_STORED)
            picture.image.uri = paths[digest]
