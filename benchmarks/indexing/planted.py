"""Short documents, with a fact planted in each place that their type has."""

import io

import docx
import openpyxl
import pptx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.drawing.image import Image as SheetImage
from PIL import Image, ImageDraw
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches
from reportlab import platypus

from tests.documents import _data_uri, picture, saved
from tests.local import reports


class Facts(dict):
    """`facts["footnote"]` makes up a word for that place, and remembers it."""

    def __missing__(self, place):
        self[place] = f"Quillon{len(self):02}x"
        return self[place]

    def halves(self):
        """Of a word whose second half is to be bold."""
        word = self["partly bold word"]
        return word[:4], word[4:]


def make_docx(facts):
    document = docx.Document()
    document.add_heading(facts["heading"], 1)
    document.add_paragraph(f"The key is {facts['paragraph']}.")
    document.add_heading("About ", 2).add_run(facts["formatted heading"]).italic = True
    document.add_paragraph(facts["list"], "List Bullet")
    plain, bold = facts.halves()
    document.add_paragraph(plain).add_run(bold).bold = True
    table = document.add_table(2, 2)
    table.cell(0, 0).text, table.cell(0, 1).text = "Port", "Berths"
    table.cell(1, 0).text = facts["table"]
    inner = table.cell(1, 1).add_table(2, 2)
    inner.cell(0, 0).text, inner.cell(1, 1).text = "North", facts["nested table"]
    document.add_picture(picture())
    document.add_paragraph(facts["caption"], "Caption")
    _add_word_markup(document, facts)
    return saved(document)


def _add_word_markup(document, facts):
    """What python-docx has no call for."""

    def run(place):
        return f"<w:r><w:t>{facts[place]}</w:t></w:r>"

    notes = (
        f'<w:footnotes {nsdecls("w")}><w:footnote w:id="2"><w:p>{run("footnote")}</w:p>'
        "</w:footnote></w:footnotes>"
    )
    name, package = PackURI("/word/footnotes.xml"), document.part.package
    part = Part(name, CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    box = f"<v:textbox><w:txbxContent><w:p>{run('text box')}</w:p></w:txbxContent></v:textbox>"
    for markup in [
        '<w:r><w:footnoteReference w:id="2"/></w:r>',
        f'<w:ins w:id="7" w:author="A">{run("tracked insertion")}</w:ins>',
        f'<w:r><w:pict xmlns:v="urn:schemas-microsoft-com:vml"><v:shape>{box}</v:shape></w:pict></w:r>',  # noqa: E501
        f"<m:oMath><m:r><m:t>{facts['equation']}</m:t></m:r></m:oMath>",
    ]:
        element = parse_xml(f"<w:p {nsdecls('w', 'm')}>{markup}</w:p>")[0]
        document.add_paragraph("See also ")._p.append(element)


def make_pptx(facts):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    shapes, inch = slide.shapes, Inches(1)
    shapes.title.text = facts["heading"]
    slide.placeholders[1].text = facts["list"]
    shapes.add_textbox(inch, 2 * inch, inch, inch).text = facts["text box"]
    group = shapes.add_group_shape().shapes
    group.add_textbox(inch, 3 * inch, inch, inch).text = facts["grouped shape"]
    table = shapes.add_table(2, 2, inch, 4 * inch, 4 * inch, inch).table
    table.cell(0, 0).text, table.cell(1, 0).text = "Port", facts["table"]
    data = CategoryChartData()
    data.categories = [facts["chart"], "Oban"]
    data.add_series("Ships", [12, 7])
    shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 5 * inch, 5 * inch, inch, inch, data)
    shapes.add_picture(picture(), inch, 6 * inch)
    return saved(deck)


def make_xlsx(facts):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = facts["sheet name"]
    sheet.append(["Port", "Note"])
    sheet.append([facts["table"], f'=UPPER("{facts["uncalculated formula"]}")'])
    sheet["A6"] = facts["merged cell"]
    sheet.merge_cells("A6:B6")
    sheet.add_image(SheetImage(picture()), "E2")
    book.create_sheet("Other")["A1"] = facts["second sheet"]
    return saved(book)


def make_md(facts):
    blocks = [
        f"# {facts['heading']}",
        f"The key is {facts['paragraph']}.[^1]",
        f"## About `{facts['formatted heading']}`",
        f"- {facts['list']}\n  - {facts['nested list']}",
        f"| Port | Ships |\n|---|---|\n| {facts['table']} | 12 |",
        f"```sh\necho {facts['code']}\n```",
        f"> {facts['quotation']}",
        f"See [the list](https://example.org/{facts['link address']}).",
        f"<details><summary>More</summary>{facts['HTML block']}</details>",
        f"![{facts['caption']}]({_data_uri()})",
        f"[^1]: It is {facts['footnote']} at night.",
    ]
    return "\n\n".join(blocks).encode()


def make_html(facts):
    inner = f"<table><tr><td>North</td><td>{facts['nested table']}</td></tr></table>"
    plain, bold = facts.halves()
    return html_page(
        f"<p>{facts['text before the first heading']}</p><h1>{facts['heading']}</h1>"
        f"<p>The key is {facts['paragraph']}.</p><p>{plain}<b>{bold}</b></p>"
        f"<h2>About <em>{facts['formatted heading']}</em></h2><ul><li>{facts['list']}</li></ul>"
        f"<table><tr><th>Port</th><th>Berths</th></tr><tr><td>{facts['table']}</td>"
        f"<td>{inner}</td></tr></table><pre><code>{facts['code']}</code></pre>"
        f'<figure><img src="{_data_uri()}"><figcaption>{facts["caption"]}</figcaption></figure>'
    )


def html_page(body):
    head = "<style>p { margin: 0 }</style><script>window.unwanted = 1</script>"
    return f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>".encode()


def make_pdf(facts):
    """Some of its facts are phrases, which count only if no other word comes between."""
    facts["word split at a line's end"] = "harbourmaster of Oban"
    facts["sentence over two pages"] = "lie at the north quay"
    filler = "The harbourmaster has agreed with the owners that, from next spring, all of"
    story = [
        reports.heading(facts["heading"]),
        reports.paragraph(f"The key is {facts['paragraph']}."),
        reports.paragraph(f"{filler} the dues go to the harbour-<br/>master of Oban."),
        platypus.Table([["Port", "Ships"], [facts["table"], "12"]]),
        platypus.Image(picture("JPEG"), 120, 80),
        reports.paragraph(f"{filler} the ferries lie at the"),
        platypus.PageBreak(),
        reports.paragraph(f"north quay. It is called {facts['second page']}."),
    ]
    return reports.pdf_of(story, facts["running header"])


def make_scan(facts):
    page, file = Image.new("L", (1240, 1754), "white"), io.BytesIO()
    ImageDraw.Draw(page).text((150, 150), f"The key is {facts['paragraph']}.", font_size=40)
    page.save(file, "PDF", resolution=150)
    return file.getvalue()


MAKERS = {
    "docx": make_docx,
    "pptx": make_pptx,
    "xlsx": make_xlsx,
    "md": make_md,
    "html": make_html,
    "pdf": make_pdf,
    "scan.pdf": make_scan,
}
