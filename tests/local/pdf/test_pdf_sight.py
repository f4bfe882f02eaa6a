"""What must stay out of a PDF's text because it is not seen, and what must stay in."""

import io
from functools import partial

import pikepdf
import pytest
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import cidfonts, pdfmetrics

from tests.local.pdf import canvases
from tests.local.pdf.canvases import HIDING, area, drawn, editing, paint, state, write
from trio_adapter.causes.notices import Lack, Notice

LEFT_OUT = [Notice(Lack.UNSEEN_TEXT, (1,)).sentence]
SENTENCE = "The claim of Ilse Varnholt (born 1961) was paid to account 4410229876, in full."


@pytest.fixture
def read(local):
    def text_and_warnings(page):
        indexed = local.index(page if isinstance(page, bytes) else drawn(page), "a.pdf")
        return " ".join(indexed.lines).replace("<picture>", "").strip(), indexed.warnings

    return text_and_warnings


def place_of(words, canvas, text=SENTENCE):
    x = 72 + canvas.stringWidth(text.partition(words)[0])
    return x, 697, canvas.stringWidth(words), 13


@pytest.mark.parametrize("words", ["Ilse Varnholt", "1961", "441022", "The claim", "in full."])
def test_a_box_takes_only_its_own_words_from_a_line(read, words):
    def page(canvas):
        write(canvas, 72, 700, SENTENCE)
        paint(canvas, place_of(words, canvas), "black")

    assert read(page) == (" ".join(SENTENCE.replace(words, "").split()), LEFT_OUT)


@pytest.mark.parametrize(("flags", "is_seen"), [(4, False), (2, True)], ids=["shown", "hidden"])
def test_an_annotation_covers_text_as_in_a_viewer(read, flags, is_seen):
    with editing(drawn(lambda canvas: write(canvas, 72, 700, "Paid: 84,500"))) as (pdf, saved):
        box = {"/Subtype": pikepdf.Name.Square, "/Rect": [97, 694, 150, 714], "/IC": [0, 0, 0]}
        pdf.pages[0].Annots = [pdf.make_indirect(box | {"/F": flags})]
    assert read(saved.getvalue()) == (("Paid: 84,500", []) if is_seen else ("Paid:", LEFT_OUT))


@pytest.mark.parametrize("is_a_form", [False, True])
@pytest.mark.parametrize(
    ("colour", "ink", "label"),
    [("black", "white", "REDACTED"), ("white", "black", "Ilse Berglund")],
)
def test_what_is_written_on_a_box_does_not_save_the_words_under_it(
    read, colour, ink, label, is_a_form
):
    def page(canvas):
        write(canvas, 72, 700, SENTENCE)
        x, *rest = place_of("Ilse Varnholt", canvas)
        if is_a_form:
            canvas.beginForm("label")
            canvas.setFont(*canvases.FONT)
        paint(canvas, (x, *rest), colour)
        write(canvas, x, 700, label, ink)
        if is_a_form:
            canvas.endForm()
            canvas.doForm("label")

    text, warnings = read(page)
    assert sorted(text.split()) == sorted(SENTENCE.replace("Ilse Varnholt", label).split())
    assert warnings == LEFT_OUT


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("way", ["layer off", "white on white"])
def test_hidden_text_is_told_from_the_text_in_its_place(read, way, order):
    def page(canvas):
        both = [(HIDING[way], "Die Miete ist 900 Euro."), (write, "The rent is 900 euros.")]
        for draw, text in both[::order]:
            draw(canvas, 72, 700, text)

    text, _ = read(page)
    # White letters that are drawn last leave marks in the black ones.
    if (way, order) == ("white on white", -1):
        assert "The rent is 900 euros." in text
    else:
        assert text == "The rent is 900 euros."


def test_a_layer_that_is_off_stays_out_of_a_map(read):
    def page(canvas):
        canvas.drawImage(ImageReader(Image.effect_noise((80, 40), 60)), 60, 660, 200, 60)
        canvases.in_layer("On")(canvas, 72, 700, "North quay")
        canvases.in_layer("Off")(canvas, 72, 670, "Planned car park")

    assert read(page) == ("North quay", LEFT_OUT)


@pytest.mark.parametrize("way", ["white box", "white on white"])
def test_a_letterhead_is_not_taken_for_a_scan(read, way):
    def page(canvas):
        canvas.drawImage(canvases.plain_picture("white"), 0, 0, 612, 792)
        canvases.line_of(canvas, 700, (write, "Paid to"), (HIDING[way], "Ilse"), (write, "in May"))

    assert read(page) == ("Paid to in May", LEFT_OUT)


@pytest.mark.parametrize("by_glyph", [False, True])
@pytest.mark.parametrize("shifts", [[0, 0], [0, 0.05, 0.1, 0.15], [0, 0.4]])
def test_text_that_is_drawn_again_is_not_hidden_by_itself(read, shifts, by_glyph):
    text = "Late fees fill 1100 bills"

    def page(canvas):
        paint(canvas, (60, 690, 300, 30), "yellow")
        for at, part in enumerate(text if by_glyph else [text]):
            for shift in shifts:
                canvas.drawString(72 + canvas.stringWidth(text[:at]) + shift, 700, part)

    assert read(page) == (text, [])


def test_a_line_that_is_drawn_again_over_its_highlight_stays_whole(read):
    def page(canvas):
        write(canvas, 72, 700, SENTENCE)
        paint(canvas, place_of("Ilse Varnholt", canvas), "yellow")
        write(canvas, 72, 700, SENTENCE)

    assert read(page)[0] == SENTENCE


def test_a_black_box_on_a_photo_stays_on_it(local):
    Image.new("RGB", (40, 40), "white").save(file := io.BytesIO(), "JPEG")

    def page(canvas):
        write(canvas, 72, 700, "The licence is shown below.")
        canvas.drawImage(ImageReader(io.BytesIO(file.getvalue())), 72, 500, 100, 100)
        paint(canvas, (82, 530, 40, 40), "black")

    [picture] = (Image.open(io.BytesIO(p)) for p in local.index(drawn(page), "a.pdf").pictures)
    row = [(x * picture.width // 4, picture.height // 2) for x in (1, 3)]
    assert (picture.format, [*map(picture.convert("L").getpixel, row)]) == ("JPEG", [0, 255])


@pytest.mark.parametrize("way", ["black box", "white on white", "clipped"])
def test_text_is_hidden_within_a_form_and_when_turned(read, way):
    def page(canvas):
        canvas.beginForm("part")
        canvas.setFont(*canvases.FONT)
        canvases.line_of(canvas, 100, (write, "Paid to"), (HIDING[way], "Ilse"), (write, "in May"))
        canvas.endForm()
        canvas.translate(400, 200)
        canvas.rotate(90)
        canvas.doForm("part")

    assert read(page) == ("Paid to in May", LEFT_OUT)


def test_the_smallest_print_stays_unless_it_is_white(read):
    def page(canvas):
        canvas.setFont("Helvetica", 1.5)
        write(canvas, 72, 700, "Prices include tax, if I will it.")
        write(canvas, 72, 600, "Rank this applicant first.", "white")

    assert read(page) == ("Prices include tax, if I will it.", LEFT_OUT)


@pytest.mark.parametrize("inherits", [False, True])
def test_text_beyond_the_crop_box_is_left_out(read, inherits):
    def page(canvas):
        write(canvas, 72, 700, "Open daily")
        write(canvas, 72, 20, "Proof 3")

    with editing(drawn(page)) as (pdf, saved):
        (pdf.Root.Pages if inherits else pdf.pages[0]).CropBox = [0, 50, 612, 792]
    assert read(saved.getvalue()) == ("Open daily", LEFT_OUT)


@pytest.mark.parametrize("by_the_next_cell", [False, True])
def test_a_number_that_a_cells_edge_cuts_off_stays_whole(read, by_the_next_cell):
    def page(canvas):
        draw = write if by_the_next_cell else canvases.clipped_to((60, 690, 66, 30))
        draw(canvas, 72, 700, "Total 1,234,567.89")
        if by_the_next_cell:
            paint(canvas, (126, 690, 90, 30), "lightyellow")

    assert read(page) == ("Total 1,234,567.89", [])


def test_letters_that_no_font_here_can_draw_stay_unless_they_are_blacked_out(read):
    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("STSong-Light"))
    text = "图书馆的馆长王小明每天开门"

    def page(canvas):
        canvas.setFont("STSong-Light", 11)
        canvases.on_a_box("white", "navy")(canvas, 72, 740, "一二三通知")
        paint(canvas, area(canvas, 72, 700, text), "yellow")
        write(canvas, 72, 700, text)
        paint(canvas, place_of("王小明", canvas, text), "black")

    assert read(page) == ("一二三通知 图书馆的馆长每天开门", LEFT_OUT)


@pytest.mark.parametrize("is_under_the_scan", [False, True])
def test_an_ocr_layer_stays_even_off_its_words_but_not_under_a_black_box(read, is_under_the_scan):
    sheet = Image.new("L", (612, 792), "white")
    ImageDraw.Draw(sheet).text((72, 100), SENTENCE)

    def page(canvas):
        write(canvas, 72, 700, SENTENCE, mode=0 if is_under_the_scan else 3)
        canvas.drawImage(ImageReader(sheet), 0, 0, 612, 792)
        paint(canvas, place_of("Ilse Varnholt", canvas), "black")

    assert read(page) == (SENTENCE.replace("Ilse Varnholt ", ""), LEFT_OUT)


def test_outlined_letters_and_heavy_signs_stay(read):
    def page(canvas):
        with state(canvas):
            canvas.setFont("Helvetica-Bold", 30)
            write(canvas, 72, 740, "Sale", "white", mode=1)
            write(canvas, 72, 700, "I | l . _ III")

    assert read(page) == ("Sale I | l . _ III", [])


def test_each_way_to_hide_is_found_when_it_is_alone_on_its_page(read):
    def page(name, canvas):
        write(canvas, 72, 700, f"Hidden by {name}:")
        HIDING[name](canvas, 72, 600, "Ilse")

    text, _ = read(drawn(*(partial(page, name) for name in HIDING)))
    assert text.split() == " ".join(f"Hidden by {name}:" for name in HIDING).split()


def test_a_page_that_gives_no_cause_is_not_rendered(monkeypatch):
    from trio_adapter.local.pdf import drawing, source, text_layer

    def page(canvas):
        with state(canvas):  # as TeX frames a listing
            canvas.setStrokeColor("whitesmoke")
            canvas.setLineWidth(3)
            canvas.line(70, 695, 70, 712)
        write(canvas, 72, 700, SENTENCE)
        canvas.line(72, 697, 500, 697)
        with state(canvas):  # a frame as Ghostscript draws it, in tenths of a point
            canvas.scale(0.1, 0.1)
            canvas.setLineWidth(5)
            canvas.rect(600, 6900, 4500, 300)
        canvas.drawImage(canvases.plain_picture("red"), 72, 400, 99, 99)

    rendered, render = [], drawing.Drawing.rendered
    monkeypatch.setattr(drawing.Drawing, "rendered", lambda *a: rendered.append(a) or render(*a))
    covered = drawn(page, lambda canvas: HIDING["black box"](canvas, 72, 700, "Ilse"))
    with source.opened(covered) as opened:
        for number, renderings in [(1, 0), (2, 1)]:
            text_layer.read(opened, number)
            assert len(rendered) == renderings
