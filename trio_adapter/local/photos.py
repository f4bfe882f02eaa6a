"""Has Docling keep a JPEG as it is. By itself it makes a PNG of it, some ten times as large.

Docling has no option for that, and no backend says where a bitmap came from. Each one, though,
opens a picture with Pillow and then passes its pixels to `ImageRef.from_pil`. So the JPEG that was
opened last is used if it has those very pixels, and nothing is ever compressed with a loss.
"""

import base64
import io
from typing import IO

from docling_core.types.doc import ImageRef, Size
from PIL import Image, ImageFile, ImageOps, JpegImagePlugin
from pydantic import AnyUrl

from trio_adapter.local import patches


def keep_jpegs() -> None:
    open_jpeg, accepts = Image.OPEN["JPEG"]
    last_opened = b""

    def open_and_remember(file: IO[bytes], name: str | bytes) -> ImageFile.ImageFile:
        nonlocal last_opened
        last_opened = file.read()
        file.seek(0)
        return open_jpeg(file, name)

    def as_opened(image: Image.Image, dpi: int) -> ImageRef | None:
        nonlocal last_opened
        jpeg, last_opened = last_opened, b""
        if not jpeg or not _shows(jpeg, image):
            return None
        uri = AnyUrl(f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}")
        size = Size(width=image.width, height=image.height)
        return ImageRef(mimetype="image/jpeg", dpi=dpi, size=size, uri=uri)

    Image.register_open("JPEG", open_and_remember, accepts)
    patches.store_pictures_with(as_opened)


def _shows(jpeg: bytes, image: Image.Image) -> bool:
    def is_the_same(photo: Image.Image) -> bool:
        return photo.size == image.size and photo.convert("RGBA").tobytes() == pixels

    try:
        photo = JpegImagePlugin.JpegImageFile(io.BytesIO(jpeg))
        # Many viewers and vision models cannot read a CMYK JPEG.
        if photo.mode == "CMYK" or sorted(photo.size) != sorted(image.size):
            return False
        pixels = image.convert("RGBA").tobytes()
        # Some backends turn a photo as its camera noted, and so does any viewer of the JPEG.
        return is_the_same(photo) or is_the_same(ImageOps.exif_transpose(photo))
    except (OSError, SyntaxError):  # a broken JPEG, which Docling has skipped
        return False
