"""Makes PDFs page by page."""

import hashlib
import io
import zlib
from collections import defaultdict
from dataclasses import dataclass

import pikepdf
from PIL import Image

WHOLE_PAGE = (0, 0, 612, 792)
FONTS = {
    "Plain": "/Subtype /Type1 /BaseFont /Helvetica",
    # Neither of these says which letters its glyphs are.
    "Numbered": "/Subtype /Type0 /BaseFont /ABCDEF+Sans /Encoding /Identity-H /DescendantFonts"
    " [<< /Type /Font /Subtype /CIDFontType2 /BaseFont /ABCDEF+Sans /DW 500 /CIDSystemInfo"
    " << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> >>]",
    "Named": "/Subtype /Type1 /BaseFont /Sans /Encoding << /Differences [32 "
    + " ".join(f"/gid{code:05}" for code in range(32, 127))
    + "] >>",
    "Bullets": "/Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences [42 /uniF0B7] >>",
}
MARKS = [*range(0x941, 0x949), 0x94D, 0xE31, *range(0xE34, 0xE3B), *range(0xE47, 0xE4F)]
# Its codes are Unicode's. Letters are half as wide as high, Chinese ones square, marks of no width.
ANY_SCRIPT = (
    "/Subtype /Type0 /BaseFont /ABCDEF+Any /Encoding /Identity-H /DescendantFonts [<< /Type /Font"
    " /Subtype /CIDFontType2 /BaseFont /ABCDEF+Any /DW 500 /W [32 32 250 12288 65535 1000 "
    + " ".join(f"{mark} [0]" for mark in MARKS)
    + "] /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> >>]"
)
PASSWORD_PADDING = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")


@dataclass
class Text:
    """In any script, drawn from left to right at a place of its own."""

    x: float
    y: float
    text: str
    size: float = 10
    is_hidden: bool = False

    def drawing(self):
        codes, mode = self.text.encode("utf-16-be").hex(), 3 * self.is_hidden
        return f"BT /Any {self.size} Tf {mode} Tr {self.x} {self.y} Td <{codes}> Tj ET"


def column(lines, x=72, y=700, pitch=13, **options):
    return [Text(x, y - pitch * n, line, **options) for n, line in enumerate(lines) if line]


@dataclass
class Page:
    text: str = ""
    font: str = "Plain"
    pictures: tuple = ()  # left, bottom, width and height
    jpeg: bytes = b""  # what they show, if not plain grey
    is_broken: bool = False
    texts: tuple = ()

    def drawing(self):
        images = [f"q {w} 0 0 {h} {x} {y} cm /Picture Do Q" for x, y, w, h in self.pictures]
        lines = [f"<{self._codes(line).hex()}> Tj T*" for line in self.text.splitlines()]
        text = [f"BT /{self.font} 10 Tf 14 TL 40 750 Td", *lines, "ET"]
        return " ".join([*images, *text, *(each.drawing() for each in self.texts)]).encode()

    def _codes(self, line):
        if self.font == "Numbered":  # in the glyph order of most TrueType fonts
            return b"".join((ord(letter) - 29).to_bytes(2) for letter in line)
        return line.encode()

    def picture(self):
        if not self.jpeg:
            grey = zlib.compress(b"\x80" * 64)
            return "/Width 8 /Height 8 /ColorSpace /DeviceGray", grey, "Flate"
        width, height = Image.open(io.BytesIO(self.jpeg)).size
        return f"/Width {width} /Height {height} /ColorSpace /DeviceRGB", self.jpeg, "DCT"


def scan(text=""):
    return Page(text, pictures=[WHOLE_PAGE])


def pdf_of(*pages, password=None):
    """With a `password` of "", the file is encrypted and yet opens for anyone."""
    key, trailer = _lock(password) if password is not None else (None, "")
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>", b""]

    def add(entries, stream=None):
        number, tail = len(objects) + 1, b""
        if stream is not None:
            if key:
                stream = _rc4(_md5(key + number.to_bytes(5, "little"))[:10], stream)
            entries += f" /Length {len(stream)}"
            tail = b"\nstream\n" + stream + b"\nendstream"
        objects.append(f"<< {entries} >>".encode() + tail)
        return f"{number} 0 R"

    fonts = " ".join(f"/{name} {add(f'/Type /Font {font}')}" for name, font in FONTS.items())
    if letters := {letter for page in pages for each in page.texts for letter in each.text}:
        letter_map = add("", _letter_map(letters))
        fonts += f" /Any {add(f'/Type /Font {ANY_SCRIPT} /ToUnicode {letter_map}')}"
    kids = []
    for page in pages:
        resources = f"/Font << {fonts} >>"
        if page.pictures:
            size, data, method = page.picture()
            image = add(f"/Subtype /Image {size} /BitsPerComponent 8 /Filter /{method}Decode", data)
            resources += f" /XObject << /Picture {image} >>"
        box = "/MediaBox [0 0 0 0]" if page.is_broken else "/MediaBox [0 0 612 792]"
        contents = add("", page.drawing())
        entries = f"{box} /Contents {contents} /Resources << {resources} >>"
        kids.append(add(f"/Type /Page /Parent 2 0 R {entries}"))
    objects[1] = f"<< /Type /Pages /Count {len(kids)} /Kids [{' '.join(kids)}] >>".encode()
    return _file_of(objects, trailer)


def with_shared_resources(content, is_inherited=False):
    """One dictionary for all pages, as LibreOffice writes it."""
    with pikepdf.open(io.BytesIO(content)) as pdf:
        merged = defaultdict(dict)
        for page in pdf.pages:
            for kind in ("/Font", "/XObject"):
                merged[kind].update(page.Resources.get(kind, {}).items())
            del page.Resources
        shared = pdf.make_indirect(dict(merged))
        for holder in [pdf.Root.Pages] if is_inherited else pdf.pages:
            holder.Resources = shared
        pdf.save(file := io.BytesIO())
    return file.getvalue()


def _letter_map(letters):
    pairs = (f"1 beginbfchar\n<{ord(c):04x}> <{ord(c):04x}>\nendbfchar\n" for c in sorted(letters))
    codes = "1 begincodespacerange\n<0000> <ffff>\nendcodespacerange\n"
    return f"begincmap\n{codes}{''.join(pairs)}endcmap\n".encode()


def _file_of(objects, trailer):
    file, size = bytearray(b"%PDF-1.4\n"), len(objects) + 1
    index = [f"xref\n0 {size}\n0000000000 65535 f \n"]
    for number, content in enumerate(objects, 1):
        index.append(f"{len(file):010} 00000 n \n")
        file += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    index.append(
        f"trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{len(file)}\n%%EOF\n"
    )
    return bytes(file) + "".join(index).encode()


def _lock(password):
    """The key and the trailer's entries for the first revision of PDF's standard encryption."""
    padded, owner, file_id = (password.encode() + PASSWORD_PADDING)[:32], b"o" * 32, b"i" * 16
    key = _md5(padded + owner + (-64).to_bytes(4, "little", signed=True) + file_id)[:5]
    user = _rc4(key, PASSWORD_PADDING)
    entries = f"/Filter /Standard /V 1 /R 2 /P -64 /O <{owner.hex()}> /U <{user.hex()}>"
    return key, f"/Encrypt << {entries} >> /ID [<{file_id.hex()}> <{file_id.hex()}>]"


def _md5(data):
    return hashlib.md5(data).digest()


def _rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    result, j = bytearray(), 0
    for position, byte in enumerate(data, 1):
        i = position % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        result.append(byte ^ state[(state[i] + state[j]) % 256])
    return bytes(result)
