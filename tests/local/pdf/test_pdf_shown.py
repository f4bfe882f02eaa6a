"""What a PDF shows must arrive, however oddly it is stored or drawn."""

import io
import textwrap

import pikepdf
import pytest
from pikepdf import Name
from PIL import Image, ImageDraw
from reportlab.pdfbase.pdfmetrics import getFont

from tests.local import bitonal
from tests.local.pdf.canvases import FONT, drawn, editing, write
from trio_adapter.causes.notices import Lack, Notice

REST = (
    " the spring the boats are hauled up the slip and their hulls are scraped and painted, so that"
    " they are ready when the first of the visitors come down to the quay."
)


@pytest.fixture
def read(local):
    return lambda page: local.index(page if isinstance(page, bytes) else drawn(page), "a.pdf").lines


@pytest.mark.parametrize(("font", "is_drawn_last"), [("Helvetica", False), ("Times-Bold", True)])
@pytest.mark.parametrize(
    "opening",
    ["During", "After", "In", "Early in", "EARLY IN", '"Only in', "A week into", "I know in"],
)
def test_a_drop_cap_joins_its_word_unless_it_is_one(read, opening, font, is_drawn_last):
    length = 1 if opening[0].isalpha() else 2
    initial, lines = opening[:length], textwrap.wrap((opening + REST)[length:].strip(), 60)

    def page(canvas):
        indent = canvas.stringWidth(initial, font, 31) + 2
        texts = [(FONT, 72 + indent * (n < 2), 700 - 14 * n, line) for n, line in enumerate(lines)]
        texts.insert(len(texts) if is_drawn_last else 0, ((font, 31), 72, 686, initial))
        for its_font, *text in texts:
            canvas.setFont(*its_font)
            canvas.drawString(*text)

    assert read(page) == [opening + REST]


def test_a_drop_cap_joins_its_first_line_in_a_font_whose_boxes_are_too_low(read):
    """Chrome gives DejaVu capitals of half their height."""
    lines = textwrap.wrap(f"uring{REST}", 60)

    def page(canvas):
        canvas.setFont("Helvetica", 36)
        canvas.drawString(72, 679, "D")
        canvas.setFont(*FONT)
        for n, line in enumerate(lines):
            canvas.drawString(101, 700 - 13 * n, line)

    with editing(drawn(page)) as (pdf, saved):
        font = pdf.pages[0].Resources.Font.F1
        font.BaseFont, font.FirstChar, font.LastChar = Name.Low, 0, 127
        font.Widths = getFont("Helvetica").widths[:128]
        font.FontDescriptor = {"/FontName": Name.Low, "/Flags": 32, "/Ascent": 400, "/Descent": -50}
    assert read(saved.getvalue()) == [f"During{REST}"]


def test_the_letter_of_a_glossary_is_no_drop_cap(read):
    def page(canvas):
        canvas.setFont("Times-Bold", 31)
        write(canvas, 72, 686, "B")
        canvas.setFont(*FONT)
        write(canvas, 96, 700, "berth: the place where a boat lies")

    assert " ".join(read(page)) == "B berth: the place where a boat lies"


@pytest.mark.parametrize("shifts", [[0], [0, 0.35], [0, 0.2, 0.4, 0.6]])
def test_bold_that_is_faked_glyph_by_glyph_keeps_real_double_letters(read, shifts):
    text = "Late fees fill 1100 bills in Hall III"

    def page(canvas):
        for at, letter in enumerate(text):
            for shift in shifts:
                canvas.drawString(72 + canvas.stringWidth(text[:at]) + shift, 700, letter)

    assert read(page) == [text]


@pytest.mark.parametrize("is_drawn_last", [False, True])
def test_single_words_that_are_drawn_again_stand_once(read, is_drawn_last):
    text = "Late fees fall due in May"

    def page(canvas):
        words = [(72 + canvas.stringWidth(text.partition(w)[0]), 700, w) for w in text.split()]
        copies = [(x + 0.4, y, word) for x, y, word in words[1::2]]
        for word in words + copies if is_drawn_last else sorted(words + copies):
            canvas.drawString(*word)

    assert read(page) == [text]


@pytest.mark.parametrize("font", ["Helvetica", "Times-Roman"])
@pytest.mark.parametrize(
    ("before", "small", "rise", "written"),
    [
        ("sold in 2025", "1", 4, "sold in 2025<sup>1</sup>"),
        ("it was sold.", "12,14", 4, "it was sold.<sup>12,14</sup>"),
        ("a share of 10", "-3", 4, "a share of 10<sup>-3</sup>"),
        ("40 m", "2", 4, "40 m<sup>2</sup>"),
        ("on the 21", "st", 4, "on the 21st"),
        ("some CO", "2", -2, "some CO2"),
        ("room B", "12", 0, "room B12"),
    ],
)
def test_a_raised_digit_is_marked(read, font, before, small, rise, written):
    def page(canvas):
        text = canvas.beginText(72, 700)
        parts = [(FONT, 0, before), ((font, 7), rise, small), (FONT, 0, " at last")]
        for its_font, its_rise, words in parts:
            text.setFont(*its_font)
            text.setRise(its_rise)
            text.textOut(words)
        canvas.drawText(text)

    assert read(page) == [f"{written} at last"]


@pytest.mark.parametrize("has_appearances", [True, False])
def test_a_fields_value_stands_once_by_its_label(read, has_appearances):
    def page(canvas):
        for n, label in enumerate(["Name:", "Berth:", "Note:", "Paid:", "Insured:"]):
            write(canvas, 72, 700 - 30 * n, label)
        form, box = canvas.acroForm, {"x": 140, "height": 18}
        form.textfield(name="a", value="Ilse Varnholt", y=695, **box)
        form.choice(name="b", value="North", options=["North", "South"], y=665, **box)
        form.textfield(name="c", value="Overdue", y=635, annotationFlags="hidden", **box)
        form.checkbox(name="d", checked=True, x=140, y=607, size=12)
        form.checkbox(name="e", checked=False, x=140, y=577, size=12)

    with editing(drawn(page)) as (pdf, saved):
        for field in [] if has_appearances else pdf.pages[0].Annots:
            del field.AP
    lines = ["Name: Ilse Varnholt", "Berth: North", "Note:", "Paid: \u2612", "Insured:"]
    assert read(saved.getvalue()) == lines


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_list_without_an_appearance_gives_what_it_would_show(read, rotation):
    def page(canvas):
        for y, label in [(700, "Berth:"), (670, "Flags:")]:
            write(canvas, 72, y, label)

    with editing(drawn(page)) as (pdf, saved):
        options = [["N", "North"], ["R", "Red"], "Blue"]
        kind = {"/Subtype": Name.Widget, "/FT": Name.Ch, "/Opt": options}
        fields = [
            pdf.make_indirect(kind | {"/T": str(y), "/V": value, "/Rect": [140, y, 300, y + 18]})
            for y, value in [(695, "N"), (665, ["R", "Blue"])]
        ]
        pdf.Root.AcroForm = {"/Fields": fields}
        pdf.pages[0].Annots, pdf.pages[0].Rotate = fields, rotation
    assert read(saved.getvalue()) == ["Berth: North", "Flags: Red, Blue"]


def with_a_picture(data, **entries):
    def page(canvas):
        write(canvas, 72, 700, "The rollers are set as shown.")
        canvas.addLiteral("q 160 0 0 80 72 600 cm /Drawing Do Q")

    with editing(drawn(page)) as (pdf, saved):
        size = {"Subtype": Name.Image, "Width": 160, "Height": 80, "BitsPerComponent": 1}
        pdf.pages[0].Resources.XObject = {"/Drawing": pdf.make_stream(data, **size, **entries)}
    return saved.getvalue()


def sketch():
    """Black on its left half."""
    image = Image.new("1", (160, 80), 1)
    ImageDraw.Draw(image).rectangle((0, 0, 80, 80), 0)
    return image


def as_a_fax():
    parameters = {"/K": -1, "/Columns": 160, "/Rows": 80, "/BlackIs1": True}
    return with_a_picture(
        bitonal.group4(sketch()),
        ColorSpace=Name.DeviceGray,
        Filter=Name.CCITTFaxDecode,
        DecodeParms=pikepdf.Dictionary(parameters),
    )


def as_jbig2(**entries):
    return with_a_picture(bitonal.jbig2(sketch()), Filter=Name.JBIG2Decode, **entries)


@pytest.mark.parametrize(
    "make",
    [
        as_a_fax,
        lambda: as_jbig2(ColorSpace=Name.DeviceGray),
        lambda: as_jbig2(ImageMask=True),
        lambda: with_a_picture(sketch().tobytes(), ImageMask=True),
        lambda: with_a_picture(sketch().tobytes(), ColorSpace=Name.DeviceGray),
    ],
    ids=["fax", "jbig2", "jbig2 mask", "mask", "plain"],
)
def test_a_picture_of_one_bit_arrives(local, make):
    indexed = local.index(make(), "a.pdf")
    [picture] = (Image.open(io.BytesIO(each)).convert("L") for each in indexed.pictures)
    shades = [picture.getpixel((x * picture.width // 4, picture.height // 2)) for x in (1, 3)]
    assert (shades, indexed.warnings) == ([0, 255], [])


def test_a_picture_that_cannot_be_decoded_is_told(local):
    content = with_a_picture(b"broken", ColorSpace=Name.DeviceGray, Filter=Name.JPXDecode)
    indexed = local.index(content, "a.pdf")
    assert not any(indexed.pictures)
    assert indexed.warnings == [Notice(Lack.PAGE_PICTURES, (1,)).sentence]


@pytest.mark.parametrize("kind", ["attached", "pinned to a page", "portfolio"])
def test_attached_files_are_told(local, kind):
    with editing(drawn(lambda canvas: write(canvas, 72, 700, "See the readings."))) as (pdf, saved):
        file = pikepdf.AttachedFileSpec(pdf, b"meter,reading")
        if kind == "pinned to a page":
            pin = {"/Subtype": Name.FileAttachment, "/Rect": [9, 9, 30, 30], "/FS": file.obj}
            pdf.pages[0].Annots = [pdf.make_indirect(pin)]
        else:
            pdf.attachments["readings.csv"] = file
        if kind == "portfolio":
            pdf.Root.Collection = {"/Type": Name.Collection}
    indexed = local.index(saved.getvalue(), "a.pdf")
    assert (indexed.text, indexed.warnings) == ("See the readings.", [Lack.ATTACHMENTS.value])
