"""Makes Office files with what python-docx and python-pptx cannot write."""

import io
import posixpath
import re
from functools import cache

import docx
import pptx
import xlsxwriter
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.documents import saved
from tests.peers.docling import zip_of
from tests.prepare.packages import edited, members_of

BODY, SLIDE, DRAWING = "word/document.xml", "ppt/slides/slide1.xml", "xl/drawings/drawing1.xml"
SCHEMAS = "http://schemas.openxmlformats.org"
LINKS = f"{SCHEMAS}/officeDocument/2006/relationships"
A = f'xmlns:a="{SCHEMAS}/drawingml/2006/main"'
DIAGRAM = f'xmlns:dgm="{SCHEMAS}/drawingml/2006/diagram"'
A14 = 'xmlns:a14="http://schemas.microsoft.com/office/drawing/2010/main"'
INCH = 914400

GRAPHIC = (
    f'<a:graphic {A}><a:graphicData uri="{SCHEMAS}/drawingml/2006/diagram">'
    f'<dgm:relIds {DIAGRAM} xmlns:r="{LINKS}" r:dm="rId90"/></a:graphicData></a:graphic>'
)
WORD_SMARTART = (
    '<w:p><w:r><w:drawing><wp:inline><wp:docPr id="1" name="Diagram"/>'
    f"{GRAPHIC}</wp:inline></w:drawing></w:r></w:p>"
)
EQUATION = (
    f'<a14:m {A14}><m:oMath xmlns:m="{SCHEMAS}/officeDocument/2006/math">'
    "<m:r><m:t>Q=Av</m:t></m:r></m:oMath></a14:m>"
)


HIDDEN, RAISED = "<w:vanish/>", '<w:vertAlign w:val="superscript"/>'
DELETED = '<w:del w:id="1" w:author="A"/>'
PICTURE = f'<w:r><w:drawing><wp:inline><a:blip {A} r:embed="rId90"/></wp:inline></w:drawing></w:r>'


def with_part(package, owner, kind, name, content=b"x", link_id="rId90", type_="octet-stream"):
    """With one more part beside its owner."""
    members, (folder, file) = members_of(package), posixpath.split(owner)
    part, listing = f"{folder}/{name}", f"{folder}/_rels/{file}.rels"
    members[part] = content
    members.setdefault(
        listing,
        f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships"></Relationships>'.encode(),
    )
    link = f'<Relationship Id="{link_id}" Type="{LINKS}/{kind}" Target="{name}"/>'
    declared = f'<Override PartName="/{part}" ContentType="application/{type_}"/>'
    package = edited(zip_of(members), listing, "(?=</Relationships>)", link)
    return edited(package, r"\[Content_Types].xml", "(?=</Types>)", declared)


def with_smartart(package, owner, outline, unseen=()):
    """In `outline`, a list holds the points below the one before it."""
    points, links = ['<dgm:pt modelId="top" type="doc"/>'], []

    def add(parent, entries):
        for order, entry in enumerate(entries):
            if isinstance(entry, list):
                add(entries[order - 1], entry)
                continue
            words = f"<a:p><a:r><a:t>{entry}</a:t></a:r></a:p>"
            prompt = '<dgm:prSet phldrT="[Text]"/>'
            points.append(f'<dgm:pt modelId="{entry}">{prompt}<dgm:t>{words}</dgm:t></dgm:pt>')
            links.append(f'<dgm:cxn srcId="{parent}" destId="{entry}" srcOrd="{order}"/>')
            if entry not in unseen:
                links.append(f'<dgm:cxn type="presOf" srcId="{entry}" destId="shape"/>')

    add("top", outline)
    model = (  # in an order that tells nothing
        f"<dgm:dataModel {DIAGRAM} {A}><dgm:ptLst>{''.join(points[::-1])}</dgm:ptLst>"
        f"<dgm:cxnLst>{''.join(links[::-1])}</dgm:cxnLst></dgm:dataModel>"
    )
    return with_part(package, owner, "diagramData", "data1.xml", model.encode())


def newer(choice, fallback):
    return (
        f'<mc:AlternateContent xmlns:mc="{SCHEMAS}/markup-compatibility/2006">'
        f'<mc:Choice {A14} Requires="a14">{choice}</mc:Choice>'
        f"<mc:Fallback>{fallback}</mc:Fallback></mc:AlternateContent>"
    )


@cache
def _blank_docx():
    """Without the hundreds of styles that take Docling most of its time."""
    unused = r'(?s)<w:latentStyles.*</w:latentStyles>|<w:style w:type="table".*?</w:style>'
    return edited(saved(docx.Document()), "word/styles.xml", unused, "")


def word(body, lists="", styles=""):
    package = edited(_blank_docx(), BODY, "(?<=<w:body>)", body)
    if lists:
        package = edited(package, "word/numbering.xml", "(?s)<w:abstractNum .*</w:num>", lists)
    return edited(package, "word/styles.xml", "(?=</w:styles>)", styles) if styles else package


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, list_id=None, depth=0, style="Normal", mark="", look=""):
    """`text` may be runs instead."""
    in_list = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
    properties = f'<w:pStyle w:val="{style}"/>{"" if list_id is None else in_list}'
    words = text if text[:1] in {"", "<"} else run(text, look)
    return f"<w:p><w:pPr>{properties}<w:rPr>{mark}</w:rPr></w:pPr>{words}</w:p>"


def line(*runs):
    return f"<w:p>{''.join(runs)}</w:p>"


def deleted(runs):
    return f'<w:del w:id="1" w:author="A">{re.sub(r"w:t(?=[ >])", "w:delText", runs)}</w:del>'


def field(instruction, result="", data=""):
    begin = f'<w:r><w:fldChar w:fldCharType="begin">{data}</w:fldChar></w:r>'
    middle, end = (f'<w:r><w:fldChar w:fldCharType="{n}"/></w:r>' for n in ("separate", "end"))
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{middle}{run(result)}{end}"


def checkbox(is_ticked, sign="x"):
    state = f'<w14:checkbox><w14:checked w14:val="{is_ticked:d}"/></w14:checkbox>'
    return f"<w:sdt><w:sdtPr>{state}</w:sdtPr><w:sdtContent>{run(sign)}</w:sdtContent></w:sdt>"


def row(*cells, properties=""):
    """A cell is its text, or its XML."""
    contents = (cell if cell.startswith("<") else paragraph(cell) for cell in cells)
    filled = "".join(f"<w:tc>{content}</w:tc>" for content in contents)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{filled}</w:tr>"


def banner(text, width=2):
    """A row of one merged cell."""
    return row(f'<w:tcPr><w:gridSpan w:val="{width}"/></w:tcPr>{paragraph(text)}')


def table(*rows):
    return f"<w:tbl><w:tblGrid/>{''.join(rows)}</w:tbl>"


def note_mark(number, kind="footnote", look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:{kind}Reference w:id="{number}"/></w:r>'


def with_story(package, kind, tag, content, name):
    """The body knows the new part by its name."""
    part = f'<w:{tag} xmlns:w="{SCHEMAS}/wordprocessingml/2006/main">{content}</w:{tag}>'
    type_ = f"vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"
    return with_part(package, BODY, kind, f"{name}.xml", part.encode(), name, type_)


def with_notes(package, notes, kind="footnote"):
    """They are numbered from 1."""
    listed = "".join(f'<w:{kind} w:id="{n}">{each}</w:{kind}>' for n, each in enumerate(notes, 1))
    return with_story(package, f"{kind}s", f"{kind}s", listed, f"{kind}s")


def section(settings="", **parts):
    """Ends a section. `first="header2"` gives it that part for its first page."""
    references = "".join(
        f'<w:{name[:6]}Reference w:type="{type_}" r:id="{name}"/>' for type_, name in parts.items()
    )
    return f"<w:p><w:pPr><w:sectPr>{references}{settings}</w:sectPr></w:pPr></w:p>"


def with_margins(package, **parts):
    for name, content in parts.items():
        tag = "hdr" if name.startswith("header") else "ftr"
        package = with_story(package, name[:6], tag, content, name)
    return package


def heading(text, list_id=None, depth=0, **options):
    return paragraph(text, list_id, depth, f"Heading{depth + 1}", **options)


def level(label, format_="decimal", start=1, more=""):
    return (
        f'<w:start w:val="{start}"/><w:numFmt w:val="{format_}"/>{more}<w:lvlText w:val="{label}"/>'
    )


def numbering(*levels, list_id=1):
    defined = "".join(f'<w:lvl w:ilvl="{n}">{each}</w:lvl>' for n, each in enumerate(levels))
    definition = f'<w:abstractNum w:abstractNumId="{list_id}">{defined}</w:abstractNum>'
    return definition + list_of(list_id, list_id)


def list_of(list_id, definition, overrides=""):
    return f'<w:num w:numId="{list_id}"><w:abstractNumId w:val="{definition}"/>{overrides}</w:num>'


@cache
def _blank_pptx():
    slides = pptx.Presentation()
    slides.slides.add_slide(slides.slide_layouts[6])
    return saved(slides)


def deck(*shapes):
    """Its one slide is 10 inches wide and 7.5 high."""
    return edited(_blank_pptx(), SLIDE, "(?=</p:spTree>)", "".join(shapes))


def _place(left, top, width, height):
    left, top, width, height = (int(each * INCH) for each in (left, top, width, height))
    return f'<a:off x="{left}" y="{top}"/><a:ext cx="{width}" cy="{height}"/>'


def drawn_run(text, settings=""):
    return f"<a:r><a:rPr {settings}/><a:t>{text}</a:t></a:r>"


def numbered(text, scheme="arabicPeriod", depth=0, start=1):
    marker = f'<a:buAutoNum type="{scheme}" startAt="{start}"/>'
    return f'<a:pPr lvl="{depth}">{marker}</a:pPr>{drawn_run(text)}'


def _drawn_lines(text, end=""):
    """A line is its text, or its runs."""
    lines = (each if each.startswith("<") else drawn_run(each) for each in text.split("\n"))
    return "".join(f"<a:p>{each}{end}</a:p>" for each in lines)


def text_box(text, left=1, top=1, width=3, height=0.5, end="", turn=0, label='id="5"'):
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr {label} name="Box"/><p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr>'
        f'<p:spPr><a:xfrm rot="{turn * 60000}">{_place(left, top, width, height)}</a:xfrm></p:spPr>'
        f"<p:txBody><a:bodyPr/>{_drawn_lines(text, end)}</p:txBody></p:sp>"
    )


def group(shapes, place, inner_place, settings=""):
    """What lies at `inner_place` for its shapes is shown at `place`."""
    inner = _place(*inner_place).replace("a:off", "a:chOff").replace("a:ext", "a:chExt")
    return (
        '<p:grpSp><p:nvGrpSpPr><p:cNvPr id="7" name="Group"/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr>'
        f"<p:grpSpPr><a:xfrm {settings}>{_place(*place)}{inner}</a:xfrm></p:grpSpPr>"
        f"{shapes}</p:grpSp>"
    )


def slide_table(*cells, left=1, top=1, last=""):
    """Of one row. `last` has the settings of its last cell."""
    settings = [*[""] * (len(cells) - 1), last]
    filled = "".join(
        f"<a:tc {each}><a:txBody><a:bodyPr/>{_drawn_lines(cell)}</a:txBody></a:tc>"
        for cell, each in zip(cells, settings, strict=True)
    )
    return (
        '<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr id="8" name="Table"/><p:cNvGraphicFramePr/>'
        f"<p:nvPr/></p:nvGraphicFramePr><p:xfrm>{_place(left, top, 3, 0.5)}</p:xfrm><a:graphic>"
        f'<a:graphicData uri="{SCHEMAS}/drawingml/2006/table"><a:tbl><a:tblGrid/>'
        f'<a:tr h="1">{filled}</a:tr></a:tbl></a:graphicData></a:graphic></p:graphicFrame>'
    )


def animated(package, *shape_ids):
    targets = "".join(f'<p:tgtEl><p:spTgt spid="{each}"/></p:tgtEl>' for each in shape_ids)
    return edited(package, SLIDE, "(?=</p:sld>)", f"<p:timing>{targets}</p:timing>")


def slide_smartart(hidden=0):
    return (
        f'<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr id="9" name="Diagram" hidden="{hidden}"/>'
        "<p:cNvGraphicFramePr/><p:nvPr/></p:nvGraphicFramePr>"
        f"<p:xfrm>{_place(1, 2, 6, 2)}</p:xfrm>{GRAPHIC}</p:graphicFrame>"
    )


def with_a_merged_table(*rows):
    """A deck with a table of two columns. A row of one text spans both."""
    slides = pptx.Presentation()
    shapes = slides.slides.add_slide(slides.slide_layouts[6]).shapes
    cells = shapes.add_table(len(rows), 2, INCH, INCH, INCH, INCH).table
    for number, texts in enumerate(rows):
        for column, text in enumerate(texts):
            cells.cell(number, column).text = text
        if not texts[1:]:
            cells.cell(number, 0).merge(cells.cell(number, 1))
    return saved(slides)


def charted(number_format="General", categories=("Oban", "Mull"), **labels):
    """A deck with a chart of 0.125 and 0.5. `categories` may give each group its members."""
    data = CategoryChartData(number_format=number_format)
    for name in categories:
        category = data.add_category(name)
        for member in categories[name] if isinstance(categories, dict) else []:
            category.add_sub_category(member)
    data.add_series("Share", [0.125, 0.5])
    return _with_a_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, data, labels)


def scattered(**series):
    data = XyChartData()
    for name, points in series.items():
        added = data.add_series(name)
        for point in points:
            added.add_data_point(*point)
    return _with_a_chart(XL_CHART_TYPE.XY_SCATTER, data, {})


def _with_a_chart(kind, data, labels):
    slides = pptx.Presentation()
    shapes = slides.slides.add_slide(slides.slide_layouts[6]).shapes
    chart = shapes.add_chart(kind, 0, 0, INCH, INCH, data).chart
    chart.chart_title.text_frame.text = "Landings"
    for setting, value in labels.items():
        chart.plots[0].has_data_labels = True
        setattr(chart.plots[0].data_labels, setting.removeprefix("label_"), value)
    return saved(slides)


def in_word(charted_deck):
    """A Word file with the chart of that deck."""
    members = members_of(charted_deck)
    [chart] = (each for name, each in members.items() if re.fullmatch(r"ppt/charts/\w+.xml", name))
    chart = re.sub(rb"(?s)<c:externalData.*</c:externalData>", b"", chart)
    uri = f"{SCHEMAS}/drawingml/2006/chart"
    drawing = (
        f'<w:r><w:drawing><wp:inline><a:graphic {A}><a:graphicData uri="{uri}">'
        f'<c:chart xmlns:c="{uri}" r:id="rId90"/></a:graphicData></a:graphic></wp:inline>'
        "</w:drawing></w:r>"
    )
    return with_part(word(line(drawing)), BODY, "chart", "charts/chart1.xml", chart)


COMPARED = ["Crossing", "Ferry", "Costs little\nRuns hourly", "Bridge", "Costs much"]


def comparison(texts=COMPARED):
    slides = pptx.Presentation()
    slide = slides.slides.add_slide(slides.slide_layouts[4])
    for placeholder, text in zip(slide.placeholders, texts, strict=True):
        placeholder.text = text
    return saved(slides)


def workbook_with_text_boxes(**sheets):
    """For each sheet, what stands in each cell: a row, or the text of a box."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for name, contents in sheets.items():
            sheet = book.add_worksheet(name)
            for cell, content in contents.items():
                write = sheet.insert_textbox if isinstance(content, str) else sheet.write_row
                write(cell, content)
            if name == "Hidden":
                sheet.hide()
    return file.getvalue()
