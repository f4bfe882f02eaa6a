"""Documents that could make the index say something false, each with what it must say."""

from tests import documents
from tests.bundle.items import WORD, cell, document, item, line, origin, table_data

HTML, MARKDOWN = origin("text/html", "a.html"), origin("text/markdown", "a.md")
MARKDOWN_AS_HTML = origin("text/html", "A.MD")
_STYLES = {
    "": {},
    "b": {"formatting": {"bold": True}},
    "s": {"formatting": {"strikethrough": True}},
    "sup": {"formatting": {"script": "super"}},
    "bold sup": {"formatting": {"script": "super", "bold": True}},
    "struck sup": {"formatting": {"script": "super", "strikethrough": True}},
    "sub": {"formatting": {"script": "sub"}},
    "formula": {"label": "formula"},
    "ticked": {"label": "checkbox_selected"},
    "unticked": {"label": "checkbox_unselected"},
}
FILES = {
    "logo.png": documents.picture().read(),
    "copy.png": documents.picture().read(),
    **{f"photo-{number}.png": documents.photo(number, (8, 8), "PNG") for number in range(3)},
}


def _pieces(texts):
    """Each is "text" or "text|style"."""
    return [(text.partition("|")[0], _STYLES[text.partition("|")[2]]) for text in texts]


def in_word(*texts, **members):
    return line(*_pieces(texts), **members)


def in_html(*texts):
    return in_word(*texts, origin=HTML)


def _lines(parent, lines):
    groups, texts = [], []
    for number, pieces in enumerate(lines, 1):
        refs = [f"texts/{len(texts) + offset}" for offset in range(len(pieces))]
        groups.append(item(f"groups/{number}", "inline", parent, refs))
        for ref, (text, more) in zip(refs, _pieces(pieces), strict=True):
            members = {"label": "text", "parent": f"#/groups/{number}", "text": text} | more
            texts.append(item(ref, **members))
    return groups, texts


def in_cell(text, *lines, **members):
    groups, texts = _lines("#/groups/0", lines)
    root = item("groups/0", "unspecified", "#/tables/0", [g["self_ref"][2:] for g in groups])
    data = table_data(cell(text, ref={"$ref": "#/groups/0"}))
    table = item("tables/0", "table", children=["groups/0"], data=data)
    return document(table, root, *groups, *texts, **members)


def headings(*levels, **members):
    """They are named A, B and so on. Level 0 is a title."""
    kinds = [{"label": "section_header", "level": n} if n else {"label": "title"} for n in levels]
    texts = [item(f"texts/{n}", text=chr(ord("A") + n), **kind) for n, kind in enumerate(kinds)]
    return document(*texts, **members)


def _place(page, *box):
    return {"page_no": page, "bbox": dict(zip("ltrb", box, strict=True)), "charspan": [0, 0]}


def picture(number, page, left=10, file="logo.png", **members):
    place = _place(page, left, 700, left + 50, 650) if left else _place(page, 0, 0, 0, 0)
    image = {"mimetype": "image/png", "dpi": 72, "size": {"width": 1, "height": 1}, "uri": file}
    return item(f"pictures/{number}", "picture", prov=[place], image=image, **members)


def pictures(*placings, **members):
    """Each is a page, and perhaps a distance from the left and a file."""
    items = (picture(n, *each) for n, each in enumerate(placings))
    return document(*items, files=FILES, **members)


def a_table_and_a_picture_on_each_page(top_of_table):
    tables = [
        item(f"tables/{n}", "table", data=table_data(cell("a")), prov=[place])
        for n, place in enumerate(_place(page, 0, top_of_table, 500, 100) for page in range(3))
    ]
    return document(*tables, *(picture(n, n) for n in range(3)), files=FILES)


def margins(*pages, **members):
    """Each is a page's header and footer. Its body says "p1", "p2" and so on."""
    texts = []
    for page, (header, footer) in enumerate(pages, 1):
        for label, text in {
            "page_header": header,
            "text": f"p{page}",
            "page_footer": footer,
        }.items():
            layer, prov = "body" if label == "text" else "furniture", [_place(page, 0, 9, 9, 0)]
            texts.append(
                item(f"texts/{len(texts)}", label, text=text, content_layer=layer, prov=prov)
            )
    return document(*texts, **{"origin": origin("application/pdf")} | members)


def lettered(*figures):
    """Each is a page, a distance from the left, and the texts inside the figure."""
    figures_, texts = [], []
    for number, (page, left, *pieces) in enumerate(figures):
        refs = [f"texts/{len(texts) + offset}" for offset in range(len(pieces))]
        figures_.append(picture(number, page, left, children=refs))
        for ref, text in zip(refs, pieces, strict=True):
            texts.append(item(ref, "text", f"#/pictures/{number}", text=text))
    return document(*figures_, *texts, files=FILES)


def ticked_fields(**states):
    """As Docling gives a PDF's form: a key, and each checkbox below an empty value."""
    fields, texts = [], []
    for key, labels in states.items():
        field, children = f"field_items/{len(fields)}", [f"texts/{len(texts)}"]
        texts.append(item(children[0], "field_key", f"#/{field}", text=key))
        for label in labels:
            value, box = (f"texts/{len(texts) + offset}" for offset in (0, 1))
            texts.append(item(value, "field_value", f"#/{field}", [box], text=""))
            texts.append(item(box, label, f"#/{value}", text=""))
            children.append(value)
        fields.append(item(field, "field_item", children=children))
    return document(*fields, *texts)


def so_many(count):
    return " ".join(["<picture>"] * count)


LINES = {
    "a number in Word": (in_word("1", "2|b", ",500"), "12,500"),
    "two numbers elsewhere": (in_html("450", "12|b"), "450 12"),
    "two words elsewhere": (in_html("Gina|b", "Hal"), "Gina Hal"),
    "a number and a fraction": (in_html("450|b", ".12"), "450 .12"),
    "a stop between numbers": (in_html("450", ".|b", "12"), "450. 12"),
    "a currency between numbers": (in_html("450$", "12|b"), "450$ 12"),
    "a currency after its amount": (in_html("for 12\u00a0€", "450|b"), "for 12 € 450"),
    "a bold currency after its amount": (in_html("12 ", "€|b", "450"), "12 € 450"),
    "a dollar after a year": (in_html("in 2020 $", "450|b"), "in 2020 $450"),
    "a share between numbers": (in_html("450|b", "%12"), "450 %12"),
    "an apostrophe between words": (in_html("Gina", "'|b", "Hal"), "Gina' Hal"),
    "a word that starts like a possessive": (in_html("Gina|b", "'sup"), "Gina 'sup"),
    "brackets": (in_html("at (", "Norvik|b", ")."), "at (Norvik)."),
    "spaces as written": (in_html("( ", "Norvik|b", " )"), "( Norvik )"),
    "English quotes": (in_html("a \u201c", "tern|b", "\u201d, b"), "a \u201ctern\u201d, b"),
    "a quotation on the next line": (in_html("140", '"', "tern|b", '"'), '140 "tern"'),
    "a quotation on the line before": (in_html('"', "tern|b", '"', "140"), '"tern" 140'),
    "a quotation after inches": (in_html('a 12" "', "tern|b", '".'), 'a 12" "tern".'),
    "German quotes": (in_html("\u201e", "Tag|b", "\u201c und"), "\u201eTag\u201c und"),
    "Chinese marks": (in_html("说\u201c", "好|b", "\u201d\uff0c走"), "说\u201c好\u201d\uff0c走"),
    "signs": (in_html("€", "5|b", " or ", "12|b", "%"), "€5 or 12%"),
    "a possessive": (in_html("Okafor|b", "\u2019s boat"), "Okafor\u2019s boat"),
    "raised": (in_html("10", "5 |sup", "14|sup", "C"), "10<sup>5</sup> <sup>14</sup>C"),
    "lowered": (in_html("H", "2|sub", "O"), "H<sub>2</sub>O"),
    "raised and partly bold": (in_word("x", "1|sup", "2|bold sup"), "x<sup>12</sup>"),
    "a corrected exponent": (in_word("10", "5|struck sup", "6|sup"), "10<sup>5</sup><sup>6</sup>"),
    "raised by Docling already": (in_html("10|b", "<sup>5</sup>"), "10<sup>5</sup>"),
    "a raised space": (in_word("a", " |sup", "b"), "a b"),
    "a raised paragraph": (
        document(item("texts/0", "text", text="7", **_STYLES["sup"])),
        "<sup>7</sup>",
    ),
    "a struck-out price": (in_word("$", "30|s", "45"), "$30 45"),
    "round a formula": (in_word("1", "2|b", "x|formula", "3", "4|b"), "12 x 34"),
    "an older schema": (in_word("(", "10|b", "5|sup", ")", version="1.10.0"), "( 10 5 )"),
    "a newer schema": (in_word("1", "2|b", version="1.99.0"), "12"),
}
CELLS = {
    "raised": (in_cell("5 x 105", ["5 x 10", "5|sup"]), "[5 x 10<sup>5</sup>]"),
    "raised, in an older schema": (
        in_cell("3 x 105 m", ["3 x 10", "5|sup", "m"], version="1.7.0"),
        "[3 x 10<sup>5</sup> m]",
    ),
    "raised after a formula that the text lacks": (
        in_cell("105 x", ["x|formula", "10", "5|sup", " x"]),
        "[10<sup>5</sup> x]",
    ),
    "raised by Docling already": (in_cell("m<sup>2</sup>", ["m", "2|sup"]), "[m<sup>2</sup>]"),
    "a chance match": (in_cell("room 25", ["5|sup"]), "[room 25]"),
    "struck out": (in_cell("3045", ["30|s", "45"], origin=HTML), "[30 45]"),
    "two paragraphs": (in_cell("45012", ["450"], ["12"], origin=HTML), "[450 12]"),
    "a number in HTML": (in_cell("12,500", ["1", "2|b", ",500"], origin=HTML), "[12,500]"),
    "a number in Markdown": (in_cell("12,500", ["1", "2|b", ",500"], origin=MARKDOWN), "[12,500]"),
    "a line in Markdown that ends in a tag": (
        in_cell("m<sup>2</sup>12", ["m<sup>2</sup>", "12|b"], origin=MARKDOWN_AS_HTML),
        "[m<sup>2</sup> 12]",
    ),
    "two lines in Markdown that was read as HTML": (
        in_cell("45012", ["450", "12|b"], origin=MARKDOWN_AS_HTML),
        "[450 12]",
    ),
    "a line that the text lacks": (
        in_cell("Area", ["Area"], ["1", "2|b", ",500 m", "2|sup"]),
        "[Area 12,500 m<sup>2</sup>]",
    ),
}
PICTURES = {
    "a logo": (pictures([1], [2], [3], [4]), so_many(1)),
    "a logo in a file for each page": (pictures([1], [2, 10, "/r/copy.png"], [3]), so_many(1)),
    "a logo that some pages lack": (pictures([1], [2], [5], [6]), so_many(1)),
    "a logo that the cover has elsewhere": (pictures([1, 200], [2], [3], [4]), so_many(2)),
    "a logo on the outer edge": (pictures(*([n, 10 + n % 2 * 400] for n in range(6))), so_many(1)),
    "on two pages": (pictures([1], [2]), so_many(2)),
    "on pages far apart": (pictures([1], [10], [19]), so_many(3)),
    "a photo on each page": (pictures(*([n, 10, f"photo-{n}.png"] for n in range(3))), so_many(3)),
    "ticks in a row": (pictures(*([n, x] for n in range(3) for x in (10, 90))), so_many(6)),
    "a tick for yes or no": (pictures([1], [2], [3, 90], [4], [5]), so_many(5)),
    "a green light, and once a red one": (
        pictures([1], [2], [3, 10, "photo-0.png"], [4], [5]),
        so_many(5),
    ),
    "a logo where the cover has a photo": (
        pictures([1, 10, "photo-0.png"], [2], [3], [4]),
        so_many(2),
    ),
    "a logo that a vision model has read": (pictures([1], [2], [3], origin=None), so_many(1)),
    "in places unknown": (pictures([1, 0], [2, 0], [3, 0]), so_many(3)),
    "with captions": (
        document(
            *(picture(n, n, children=[f"texts/{n}"]) for n in range(3)),
            *(item(f"texts/{n}", "caption", f"#/pictures/{n}", text=f"F{n}") for n in range(3)),
            files=FILES,
        ),
        "<picture> F0 <picture> F1 <picture> F2",
    ),
    "a tick in a table": (a_table_and_a_picture_on_each_page(750), f"[a] [a] [a] {so_many(3)}"),
    "a logo above a table": (a_table_and_a_picture_on_each_page(600), f"[a] [a] [a] {so_many(1)}"),
}
_HIDDEN_TABLE = {"data": table_data(cell("a")), "content_layer": "invisible"}
_TABLE_WITH_NOTES = {
    "data": table_data(cell("a")),
    "captions": [{"$ref": "#/texts/0"}],
    "footnotes": [{"$ref": "#/texts/1"}],
}
UNSEEN = {
    "a sheet with all on it hidden": (
        document(
            item("groups/0", "section", children=["tables/0"], name="sheet: Salaries"),
            item("tables/0", "table", "#/groups/0", **_HIDDEN_TABLE),
        ),
        "",
    ),
    "a hidden sheet": (
        document(item("groups/0", "section", name="sheet: Salaries", content_layer="invisible")),
        "",
    ),
    "the footnote of a hidden table": (
        document(
            item("tables/0", "table", footnotes=[{"$ref": "#/texts/0"}], **_HIDDEN_TABLE),
            item("texts/0", "footnote", text="Private", content_layer="furniture"),
            item("texts/1", "footnote", text="Public", content_layer="furniture"),
        ),
        "Public",
    ),
}
CHECKBOXES = {
    "alone": (
        document(
            item("texts/0", "checkbox_selected", text="Brakes"),
            item("texts/1", "checkbox_unselected", text="Lights"),
        ),
        "☒ Brakes ☐ Lights",
    ),
    "without a label": (document(item("texts/0", "checkbox_selected", text="")), "☒"),
    "with its sign already": (document(item("texts/0", "checkbox_selected", text="☑ A")), "☑ A"),
    "in a line": (in_html("Paid: ", "yes |ticked", "no|unticked"), "Paid: ☒ yes ☐ no"),
    "in a cell": (in_cell("yes no", ["yes|ticked"], ["no|unticked"]), "[☒ yes ☐ no]"),
    "in a form's fields": (
        ticked_fields(Fire=["checkbox_selected"], Flood=["checkbox_unselected"]),
        "☒ Fire ☐ Flood",
    ),
    "several in one field": (
        ticked_fields(Paid=["checkbox_selected", "checkbox_unselected"]),
        "Paid ☒ ☐",
    ),
    "alone in a cell": (in_cell("", ["|ticked"]), "[☒]"),
}
MARGINS = {
    "the same on each page": (
        margins(["Rev. C", "May 2024"], ["Rev. C", "May 2024"]),
        "Rev. C p1 p2 May 2024",
    ),
    "another on each page": (margins(["Tides", "1"], ["Winds", "2"]), "Tides Winds p1 p2"),
    "page numbers": (
        margins(["- iv -", "Page 1 of 9"], ["第 2 页", "Seite 2 von 9"], ["3/9", "1043"]),
        "p1 p2 p3",
    ),
    "numbers that count no pages": (
        margins(["2024", "558201"], ["Rev 3", "03/2024"]),
        "2024 Rev 3 p1 p2 558201 03/2024",
    ),
    "a text with the page's number": (
        margins(["Tides | 3", "Batch 7001"], ["4 | Tides", "Batch 7002"]),
        "Tides | 3 p1 p2 Batch 7001 Batch 7002",
    ),
    "numbers that name something": (
        margins(["Annex 1", "Invoice No. 11"], ["Annex 2", "Invoice No. 12"]),
        "Annex 1 Annex 2 p1 p2 Invoice No. 11 Invoice No. 12",
    ),
    "amounts and sections": (
        margins(["§ 12", "$450"], ["12%", "99 €"]),
        "§ 12 12% p1 p2 $450 99 €",
    ),
    "a code that looks like a page's number": (
        margins(["4711", "P-101"], ["4711", "P-101"], ["Page 1 of 1", "1"], ["Page 1 of 1", "1"]),
        "4711 p1 p2 p3 p4 P-101",
    ),
    "the page's number beside a stop or a dash": (
        margins(["Tides p.1", "Winds -1-"], ["Tides p.2", "Winds -2-"]),
        "Tides p.1 p1 p2 Winds -1-",
    ),
    "after a table that opens the document": (
        document(
            item("tables/0", "table", children=["texts/0"], **_TABLE_WITH_NOTES),
            item("texts/0", "caption", "#/tables/0", text="Rain"),
            item("texts/1", "footnote", text="In mm"),
            item("texts/2", "page_header", text="Tides", content_layer="furniture"),
            origin=origin("application/pdf"),
        ),
        "Tides Rain [a] In mm",
    ),
    "inside a logo": (
        document(
            picture(0, 1, children=["texts/0"]),
            item("texts/0", "page_header", "#/pictures/0", text="Tides", content_layer="furniture"),
            files=FILES,
            origin=origin("application/pdf"),
        ),
        "Tides <picture>",
    ),
    "read by a vision model": (margins(["Tides", "1"], origin=None), "Tides p1"),
    "in a Word file, whose body has them": (margins(["Tides", "May"], origin=origin(WORD)), "p1"),
}
NOTES = {
    "a lone cell on a sheet": (
        document(
            item("groups/0", "sheet", children=["tables/0", "tables/1"], name=" "),
            item("tables/0", "table", "#/groups/0", data=table_data(cell("Rain"))),
            item("tables/1", "table", "#/groups/0", data=table_data(cell("a"), cell("b", 1))),
        ),
        "Rain [a] [b]",
    ),
    "a lone cell elsewhere": (
        document(item("tables/0", "table", data=table_data(cell("a")))),
        "[a]",
    ),
    "below their table": (
        document(
            item(
                "tables/0", "table", children=[f"texts/{n}" for n in range(3)], **_TABLE_WITH_NOTES
            ),
            item("texts/0", "caption", "#/tables/0", text="Rain"),
            item("texts/1", "footnote", "#/tables/0", text="In mm"),
            item("texts/2", "footnote", "#/tables/0", text="In May"),
        ),
        "Rain [a] In mm In May",
    ),
    "elsewhere in the body": (
        document(
            item("tables/0", "table", **_TABLE_WITH_NOTES),
            item("texts/0", "caption", text="Rain"),
            item("texts/1", "footnote", text="In mm", content_layer="furniture"),
        ),
        "Rain [a] In mm",
    ),
}
LETTERING = {
    "along an axis": (lettered([1, 10, "450", "12"]), "<picture> 450 12"),
    "a numbered item": (
        document(
            picture(0, 1, children=["groups/0"]),
            item("groups/0", "list", "#/pictures/0", ["texts/0"]),
            item("texts/0", "list_item", "#/groups/0", text="Valve", marker="7.", enumerated=True),
            files=FILES,
        ),
        "<picture> 7. Valve",
    ),
    "in two figures": (lettered([1, 10, "km"], [2, 200, "km"]), "<picture> km <picture> km"),
    "in a logo": (lettered(*([page, 10, "Norvik"] for page in (1, 2, 3))), "<picture> Norvik"),
}
_KINDS = {
    "line": LINES,
    "cell": CELLS,
    "picture": PICTURES,
    "unseen": UNSEEN,
    "checkbox": CHECKBOXES,
    "margins": MARGINS,
    "notes": NOTES,
    "lettering": LETTERING,
}
CASES = {f"{kind}: {name}": case for kind, cases in _KINDS.items() for name, case in cases.items()}


def spaced(result):
    return " ".join(result["indexed"].split())
