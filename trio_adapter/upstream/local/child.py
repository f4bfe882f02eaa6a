"""The child process of the `local` upstream, and the only code that imports Docling.

It reads a line `[name, size]` and the document from stdin, and answers in frames on stdout. It
writes no file, so killing it leaves nothing behind. It runs as a script and needs no other module
of this package.
"""

import base64
import io
import json
import mimetypes
import os
import struct
import sys
import threading
import zipfile
from enum import IntEnum
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer
    from docling.document_converter import DocumentConverter
    from docling_core.types.doc.document import DoclingDocument

FRAME = struct.Struct("!BI")  # a Frame, and the number of bytes that follow
LARGEST_FRAME = 64 * 1024

Requests = SimpleQueue[tuple[str, bytes]]


class Frame(IntEnum):
    READY = 1
    DATA = 2
    END = 3
    NO_TEXT = 4
    FAILED = 5


class Answers(io.RawIOBase):
    """The pipe to the adapter. What is written to it as a file leaves in DATA frames."""

    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe = pipe

    def send(self, frame: Frame, payload: bytes = b"") -> None:
        self._pipe.write(FRAME.pack(frame, len(payload)) + payload)
        self._pipe.flush()

    def writable(self) -> bool:
        return True

    def write(self, data: "ReadableBuffer") -> int:
        payload = bytes(memoryview(data)[:LARGEST_FRAME])
        self.send(Frame.DATA, payload)
        return len(payload)


def main() -> None:
    answers = Answers(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # a stray print must not land between frames
    requests: Requests = SimpleQueue()
    threading.Thread(target=read_requests, args=[requests], daemon=True).start()
    converter = make_converter()
    sys.addaudithook(stay_inside)
    while True:
        answers.send(Frame.READY)
        try:
            outcome = convert(converter, *requests.get(), answers)
        except Exception:
            outcome = Frame.FAILED
        answers.send(outcome)


def read_requests(requests: Requests) -> None:
    """In a thread of its own, to notice the adapter's death even in mid-conversion."""
    try:
        with open(0, "rb") as pipe:
            for line in pipe:
                name, size = json.loads(line)
                requests.put((name, pipe.read(size)))
    finally:
        os._exit(0)


def stay_inside(event: str, arguments: object) -> None:
    """Docling's options already forbid fetching. This also holds for a backend that has none."""
    if event in {"socket.connect", "socket.getaddrinfo", "subprocess.Popen"}:
        raise PermissionError(event)


def make_converter() -> "DocumentConverter":
    from docling import document_converter as docling
    from docling.datamodel.backend_options import HTMLBackendOptions, MarkdownBackendOptions
    from docling.datamodel.base_models import InputFormat as Format
    from docling.datamodel.pipeline_options import NativePdfPipelineOptions

    # `fetch_images` decodes embedded pictures. Remote and local fetching are separate, and off.
    markdown = MarkdownBackendOptions.model_validate({"fetch_images": True})
    # By default all that precedes the first heading counts as furniture, which LightRAG drops.
    html = HTMLBackendOptions.model_validate({"fetch_images": True, "infer_furniture": False})
    pdf = NativePdfPipelineOptions(generate_picture_images=True, generate_page_images=False)
    options: dict[Format, docling.FormatOption] = {
        Format.HTML: docling.HTMLFormatOption(backend_options=html),
        Format.MD: docling.MarkdownFormatOption(backend_options=markdown),
        Format.PDF: docling.NativePdfFormatOption(pipeline_options=pdf),
    }
    formats = [Format.DOCX, Format.PPTX, Format.XLSX, *options]
    converter = docling.DocumentConverter(allowed_formats=formats, format_options=options)
    for each in formats:
        converter.initialize_pipeline(each)
    return converter


def convert(converter: "DocumentConverter", name: str, content: bytes, answers: Answers) -> Frame:
    from docling.datamodel.base_models import ConversionStatus, InputFormat
    from docling_core.types.io import DocumentStream

    # Docling sees no extension in ".notes.md", and a bitmap in a text that starts with "BMW".
    name = f"document{name}" if name.startswith(".") else name
    if name.lower().endswith((".md", ".markdown", ".txt")) and content[:1].isalnum():
        content = b"\n" + content
    source = DocumentStream(name=name, stream=io.BytesIO(content))
    result = converter.convert(source, raises_on_error=False)
    if result.input.format is InputFormat.IMAGE:
        return Frame.NO_TEXT
    if result.status is not ConversionStatus.SUCCESS:
        return Frame.FAILED
    document = result.document
    has_text = document.tables or any(item.text.strip() for item in document.texts)
    has_pictures = any(picture.image for picture in document.pictures)
    # A PDF of nothing but pictures is a scan.
    if not has_text and (result.input.format is InputFormat.PDF or not has_pictures):
        return Frame.NO_TEXT
    buffered = io.BufferedWriter(answers, LARGEST_FRAME)
    try:
        write_bundle(document, Path(name).stem, buffered)
    finally:
        buffered.detach()
    return Frame.END


def write_bundle(document: "DoclingDocument", stem: str, target: BinaryIO) -> None:
    from docling_core.types.doc.base import ImageRefMode

    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as bundle:
        for number, picture in enumerate(document.pictures):
            # Not by `pil_image`, which refuses a large photo and keeps every bitmap in memory.
            if picture.image and (uri := str(picture.image.uri)).startswith("data:"):
                suffix = mimetypes.guess_extension(picture.image.mimetype) or ".png"
                picture.image.uri = Path(f"assets/image_{number:06}{suffix}")
                content = base64.b64decode(uri.partition(",")[2])
                bundle.writestr(str(picture.image.uri), content, zipfile.ZIP_STORED)
        bundle.writestr(f"{stem}.json", json.dumps(document.export_to_dict()))
        markdown = document.export_to_markdown(image_mode=ImageRefMode.REFERENCED)
        bundle.writestr(f"{stem}.md", markdown)


if __name__ == "__main__":
    main()
