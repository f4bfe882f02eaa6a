"""Draws PDFs by hand, among them text that the page does not show."""

import io
from contextlib import contextmanager

import pikepdf
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

FONT = ("Helvetica", 11)


def drawn(*pages):
    """Each page is a function that draws on a canvas. The layer named Off is off, and On is on."""
    canvas = Canvas(file := io.BytesIO(), (612, 792))
    for draw in pages:
        canvas.setFont(*FONT)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    with editing(file.getvalue()) as (pdf, saved):
        off, on = (pdf.make_indirect({"/Type": pikepdf.Name.OCG, "/Name": n}) for n in "ab")
        pdf.Root.OCProperties = {"/OCGs": [off, on], "/D": {"/OFF": [off]}}
        for page in pdf.pages:
            page.Resources.Properties = {"/Off": off, "/On": on}
    return saved.getvalue()


@contextmanager
def editing(content):
    saved = io.BytesIO()
    with pikepdf.open(io.BytesIO(content)) as pdf:
        yield pdf, saved
        pdf.save(saved)


def of_many_pages(count):
    with editing(drawn(lambda canvas: write(canvas, 72, 700, "Fees"))) as (pdf, saved):
        page = dict(pdf.pages[0].obj)
        pdf.Root.Pages.Kids = [pdf.make_indirect(page) for _ in range(count)]
        pdf.Root.Pages.Count = count
    return saved.getvalue()


@contextmanager
def state(canvas, colour=None):
    canvas.saveState()
    if colour:
        canvas.setFillColor(colour)
    yield
    canvas.restoreState()


def write(canvas, x, y, text, colour="black", mode=None):
    with state(canvas, colour):
        canvas.drawString(x, y, text, mode=mode)


def area(canvas, x, y, text):
    return x - 1, y - 3, canvas.stringWidth(text) + 2, 13


def paint(canvas, box, colour, opacity=1):
    with state(canvas, colour):
        canvas.setFillAlpha(opacity)
        canvas.rect(*box, stroke=0, fill=1)


def plain_picture(colour):
    return ImageReader(Image.new("RGB", (8, 8), colour))


def under_a_box(colour, opacity=1):
    def draw(canvas, *text):
        write(canvas, *text)
        paint(canvas, area(canvas, *text), colour, opacity)

    return draw


def on_a_box(ink, colour):
    def draw(canvas, *text):
        paint(canvas, area(canvas, *text), colour)
        write(canvas, *text, ink)

    return draw


def outlined_in_white(canvas, *text):
    with state(canvas):
        canvas.setStrokeColor("white")
        canvas.drawString(*text, mode=1)


def cut_out(canvas, *text):
    """Its clipping path has a hole where it stands."""
    hole = " ".join(map(str, area(canvas, *text)))
    with state(canvas):
        canvas.addLiteral(f"0 0 612 792 re {hole} re W* n")
        write(canvas, *text)


def under_a_picture(canvas, *text):
    write(canvas, *text)
    canvas.drawImage(plain_picture("navy"), *area(canvas, *text))


def under_a_stroke(colour, scale=1):
    def draw(canvas, x, y, text):
        write(canvas, x, y, text)
        with state(canvas):
            canvas.transform(scale, 0, 0, scale, x, y + 3)
            canvas.setStrokeColor(colour)
            canvas.setLineWidth(12 / scale)
            canvas.line(0, 0, canvas.stringWidth(text) / scale, 0)

    return draw


def under_a_scribble(canvas, *text):
    write(canvas, *text)
    left, bottom, width, height = area(canvas, *text)
    turns = [f"{left + width * (n % 2)} {bottom + n / 2}" for n in range(2 * height)]
    canvas.addLiteral(f"q 2 w 1 j {left} {bottom} m {' l '.join(turns)} l S Q")


def blended_away(canvas, *text):
    paint(canvas, area(canvas, *text), "white")
    with state(canvas):
        canvas.setBlendMode("Screen")
        write(canvas, *text)


def as_a_stencil(canvas, *text):
    """Colour is laid through its letters, as it is for a title with a gradient."""
    with state(canvas):
        canvas.drawString(*text, mode=7)
        paint(canvas, area(canvas, *text), "teal")


def struck_through(canvas, x, y, text):
    write(canvas, x, y, text)
    canvas.line(x, y + 3, x + canvas.stringWidth(text), y + 3)


def clipped_to(box):
    def draw(canvas, *text):
        with state(canvas):
            path = canvas.beginPath()
            path.rect(*box)
            canvas.clipPath(path, stroke=0)
            write(canvas, *text)

    return draw


def in_layer(name):
    def draw(canvas, *text):
        canvas.addLiteral(f"/OC /{name} BDC")
        write(canvas, *text)
        canvas.addLiteral("EMC")

    return draw


def transparent(canvas, *text):
    with state(canvas):
        canvas.setFillAlpha(0)
        canvas.drawString(*text)


HIDING = {
    "black box": under_a_box("black"),
    "grey box": under_a_box("silver"),
    "white box": under_a_box("white"),
    "picture": under_a_picture,
    "marker": under_a_stroke("black"),
    "white marker": under_a_stroke("white"),
    "marker, drawn in inches": under_a_stroke("black", scale=72),
    "scribble": under_a_scribble,
    "black on black": on_a_box("#231f20", "black"),
    "red on red": on_a_box("red", "red"),
    "white on white": lambda canvas, *text: write(canvas, *text, "white"),
    "no ink": lambda canvas, *text: write(canvas, *text, mode=3),
    "empty stencil": lambda canvas, *text: write(canvas, *text, mode=7),
    "transparent": transparent,
    "blended away": blended_away,
    "clipped": clipped_to((0, 0, 9, 9)),
    "cut out": cut_out,
    "outlined in white": outlined_in_white,
    "layer off": in_layer("Off"),
}
SHOWING = {
    "plain": write,
    "white on dark": on_a_box("white", "navy"),
    "red on a green as bright": on_a_box("#ff0000", "#008200"),
    "highlighted": on_a_box("black", "yellow"),
    "under a highlight": under_a_box("yellow", 0.4),
    "pale": lambda canvas, *text: write(canvas, *text, "gainsboro"),
    "stencil": as_a_stencil,
    "struck through": struck_through,
    "in a frame": clipped_to((20, 20, 572, 752)),
    "layer on": in_layer("On"),
}


def line_of(canvas, y, *parts, x=72):
    """Each part is a way to draw, and its words."""
    for draw, words in parts:
        draw(canvas, x, y, words)
        x += canvas.stringWidth(f"{words} ")
