"""Every format that is accepted is read, and reaches for nothing. The others are refused."""

import json

import docx
import pytest

from tests import documents
from tests.documents import make_docx, make_pptx, make_xlsx
from tests.peers.docling import Loopback, converter, zip_of
from tests.prepare.packages import edited, epub, members_of, open_document
from trio_adapter.causes import errors

WORD = "Kittiwake"
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(1024, b"\0")
APPLE = " ".join(
    f'xmlns:{prefix}="http://developer.apple.com/namespaces/{name}"'
    for prefix, name in [("sf", "sf"), ("sfa", "sfa"), ("key", "keynote2"), ("ls", "ls")]
)


def doctype(link, root="root", public=""):
    return f'<!DOCTYPE {root} {public} [<!ENTITY outside SYSTEM "{link}">]>'


def with_an_entity(package, part, link):
    package = edited(package, part, r"\A(<\?xml.*?\?>)?", doctype(link))
    return edited(package, part, WORD, f"{WORD} &outside;")


def with_a_linked_picture(package, part, link):
    package = edited(package, r".*\.xml", "r:embed=", "r:link=")
    target = f'Target="{link}" TargetMode="External"'
    return edited(package, part, r'Target="[^"]*media/[^"]*"', target)


def html(link):
    return (
        f'<p>{WORD}</p><img src="{link}"/><iframe src="{link}"></iframe><object data="{link}">'
        f'</object><link rel="stylesheet" href="{link}"/><script src="{link}"></script>'
    )


def mail(link, kind):
    return (
        f"From: a@example.org\nSubject: Ferries\nMIME-Version: 1.0\n"
        f"Content-Type: multipart/{kind}; boundary=cut\n\n"
        f"--cut\nContent-Type: text/html\n\n<html><body>{html(link)}</body></html>\n--cut--\n"
    )


def odf(kind, template):
    def samples(link):
        picture = f'<draw:frame><draw:image xlink:href="{link}"/></draw:frame>'
        text = f"<text:p>{WORD}</text:p>"
        yield open_document(kind, template.format(f"{text}<text:p>{picture}</text:p>", picture))
        entity = f"<text:p>{WORD} &outside;</text:p>"
        yield open_document(kind, template.format(entity, ""), doctype(link))

    return samples


def iwork(member, template):
    def samples(link):
        picture = f'<sf:media><sf:data sf:path="{link}"/></sf:media>'
        for words, head in [(WORD, ""), (f"{WORD} &outside;", doctype(link))]:
            yield zip_of({member: head + template.format(APPLE, words, picture)})

    return samples


def office(make, text_part, links_part):
    return lambda link: [
        with_a_linked_picture(make(), links_part, link),
        with_an_entity(make(), text_part, link),
    ]


def xml(root, public, template):
    def samples(link):
        yield f'<?xml version="1.0"?>\n<!DOCTYPE {root} {public}>\n{template.format(WORD, link)}'
        entity = template.format(f"{WORD} &outside;", link)
        yield f'<?xml version="1.0"?>\n{doctype(link, root, public)}\n{entity}'

    return samples


def docling_json(link):
    from docling_core.types.doc import DoclingDocument, ImageRef, Size

    document = DoclingDocument(name="a")
    document.add_text("text", WORD)
    document.add_picture(image=ImageRef(mimetype="image/png", dpi=72, size=Size(), uri=link))
    return [document.model_dump_json(by_alias=True)]


def box_note(link):
    text = {"type": "paragraph", "content": [{"type": "text", "text": WORD}]}
    return [json.dumps({"doc": {"content": [text, {"type": "image", "attrs": {"src": link}}]}})]


def afp(link):
    def field(kind, data=b""):
        return b"\x5a" + (8 + len(data)).to_bytes(2) + b"\xd3" + kind + bytes(3) + data

    text = b"\x2b\xd3" + bytes([2 + len(WORD), 0xDA]) + WORD.encode("cp500")
    included = field(b"\xaf\x5f", link.encode("cp500"))
    return [field(b"\xa8\xaf") + included + field(b"\xee\x9b", text) + field(b"\xa9\xaf")]


def pdf(link):
    elsewhere = f"/Contents [4 0 R << /F ({link}) >>] /AA << /O << /S /URI /URI ({link}) >> >>"
    return [documents.make_pdf().replace(b"/Contents 4 0 R", elsewhere.encode())]


# For each format, a suffix and documents that refer to `link` in the ways that the format has. The
# first must be read. The others declare an XML entity, for which a parser may refuse them.
SAMPLES = {
    "afp": ("afp", afp),
    "asciidoc": ("adoc", lambda link: [f"{WORD}\n\ninclude::{link}[]\n\nimage::{link}[]\n"]),
    "boxnote": ("boxnote", box_note),
    "calendar": (
        "ics",
        lambda link: [
            f"BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:{WORD}\nDTSTART:20240101T060000Z\n"
            f"ATTACH:{link}\nEND:VEVENT\nEND:VCALENDAR\n"
        ],
    ),
    "csv": ("csv", lambda link: [f'ship,file\n{WORD},=WEBSERVICE("{link}")\n']),
    "docx": ("docx", office(make_docx, "word/document.xml", "word/_rels/.*")),
    "email": ("eml", lambda link: [mail(link, "alternative")]),
    "epub": (
        "epub",
        lambda link: [epub(html(link)), epub(f"<p>{WORD} &outside;</p>", doctype(link))],
    ),
    "html": ("html", lambda link: [html(link), f"{doctype(link, 'html')}<p>{WORD} &outside;</p>"]),
    "iwork_keynote": (
        "key",
        iwork(
            "index.apxl",
            "<key:presentation {}><key:slide-list><key:slide><key:page><sf:layers><sf:layer>"
            "<sf:drawables><sf:shape><sf:text><sf:p>{}</sf:p></sf:text></sf:shape>{}</sf:drawables>"
            "</sf:layer></sf:layers></key:page></key:slide></key:slide-list></key:presentation>",
        ),
    ),
    "iwork_numbers": (
        "numbers",
        iwork(
            "index.xml",
            '<ls:document {}><ls:workspace ls:workspace-name="Ships"><sf:tabular-info>'
            '<sf:tabular-model><sf:grid sf:numcols="1" sf:numrows="1"><sf:rows>'
            '<sf:grid-row sf:nc="1"/></sf:rows><sf:datasource><sf:t>'
            "<sf:ct><sf:p>{}</sf:p></sf:ct></sf:t></sf:datasource></sf:grid></sf:tabular-model>"
            "</sf:tabular-info>{}</ls:workspace></ls:document>",
        ),
    ),
    "iwork_pages": ("pages", iwork("index.xml", "<sf:document {}><sf:p>{}</sf:p>{}</sf:document>")),
    "json_docling": ("json", docling_json),
    "latex": (
        "tex",
        lambda link: [
            rf"\documentclass{{article}}\begin{{document}}{WORD} \input{{{link}}}"
            rf" \include{{{link}}} \includegraphics{{{link}}}"
            rf" \lstinputlisting{{{link}}} \end{{document}}"
        ],
    ),
    "md": (
        "md",
        lambda link: [documents.make_md(source=link), f"{WORD}\n\n<div>{html(link)}</div>"],
    ),
    "mhtml": ("mhtml", lambda link: [mail(link, "related")]),
    "odp": (
        "odp",
        odf(
            "presentation",
            "<draw:page><draw:frame><draw:text-box>{}</draw:text-box></draw:frame>{}</draw:page>",
        ),
    ),
    "ods": (
        "ods",
        odf(
            "spreadsheet",
            '<table:table table:name="Ships"><table:table-column/><table:table-row>'
            '<table:table-cell office:value-type="string">{}{}</table:table-cell>'
            "</table:table-row></table:table>",
        ),
    ),
    "odt": ("odt", odf("text", "{}{}")),
    "pdf": ("pdf", pdf),
    "pptx": ("pptx", office(make_pptx, "ppt/slides/slide1.xml", "ppt/slides/_rels/.*")),
    "vtt": (
        "vtt",
        lambda link: [
            f"WEBVTT\n\nSTYLE\n@import url({link});\n\n00:01.000 --> 00:02.000\n{WORD}\n"
        ],
    ),
    "xlsx": (
        "xlsx",
        office(make_xlsx, "xl/(sharedStrings|worksheets/sheet1).xml", "xl/drawings/_rels/.*"),
    ),
    "xml_doclang": (
        "dclg",
        xml("doclang", "", '<doclang><text>{}</text><picture><src uri="{}"/></picture></doclang>'),
    ),
    "xml_jats": (
        "nxml",
        xml(
            "article",
            'SYSTEM "JATS-journalpublishing1.dtd"',
            '<article xmlns:xlink="http://www.w3.org/1999/xlink"><body><p>{}</p>'
            '<fig><graphic xlink:href="{}"/></fig></body></article>',
        ),
    ),
    "xml_uspto": (
        "xml",
        xml(
            "us-patent-grant",
            'SYSTEM "us-patent-grant-v45.dtd"',
            '<us-patent-grant><abstract><p>{}</p></abstract><img file="{}"/></us-patent-grant>',
        ),
    ),
}


def test_every_accepted_format_has_samples():
    assert sorted(each.value for each in converter().allowed_formats) == list(SAMPLES)


@pytest.mark.parametrize("format_", SAMPLES)
def test_a_document_is_read_and_reaches_for_nothing(local, tmp_path, format_):
    suffix, make = SAMPLES[format_]
    text, picture = tmp_path / "private.tex", local.spool.parent / "private.png"
    text.write_text("Classified")
    picture.write_bytes(documents.picture().read())
    fetched = []
    with Loopback(lambda request: fetched.append(request.path) or request.refuse(404)) as server:
        # The bare name lies in the worker's own working directory.
        for link in (f"{server.url}/a.png", text.as_uri(), str(text), str(picture), picture.name):
            for number, sample in enumerate(make(link)):
                content = sample if isinstance(sample, bytes) else sample.encode()
                task = local.submit(content, f"a.{suffix}")
                failure = local.poll(task)["error_message"]
                if number and failure == errors.CouldNotConvert.message:
                    continue
                assert failure is None, (number, link)
                members = members_of(local.http.get(f"/v1/result/{task}").content)
                document = members["a.json"].decode()
                assert WORD in document
                assert "Classified" not in document
                if number == 0:  # the others have a picture of their own
                    assert sorted(members) == ["a.json", "a.md"]
                    assert "data:image" not in document
    assert fetched == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.MD", "BMW sales rose"),
        ("a.md", "GIF files move"),
        ("a.md", "MZ made bikes"),
        ("a.txt", "Oban, Mull\nIona, Coll"),
        ("a.csv", "BMI,weight\n22,70"),
        ("a.adoc", "ID3 tags name songs"),
    ],
)
def test_a_text_is_not_taken_for_what_its_first_letters_suggest(local, name, text):
    indexed = local.index(text.encode(), name)
    assert text.replace(",", " ").split()[0] in indexed.text
    assert bool(indexed.tables) == name.endswith("csv")


@pytest.mark.parametrize("name", ["a.html", "a.HTM", "a.xhtml"])
@pytest.mark.parametrize("prolog", ["", '<?xml version="1.0"?>'])
def test_a_web_page_with_inline_xbrl_is_a_web_page(local, name, prolog):
    page = (
        f'{prolog}<html xmlns="http://www.w3.org/1999/xhtml" xmlns:ix="http://www.xbrl.org/2013/'
        'inlineXBRL"><body><ix:header></ix:header><p>Revenue <ix:nonFraction>5</ix:nonFraction>'
        "</p><h2>Notes</h2></body></html>"
    )
    assert local.index(page.encode(), name).text.startswith("Revenue 5")


def test_a_file_is_read_whatever_its_name(local):
    assert local.bundle(b"Hidden", ".notes.md").read("document.notes.md") == b"Hidden"
    for content, name in [
        (make_docx(), "a.pdf"),
        (make_docx(), "a.doc"),
        (documents.make_pdf(), "a.md"),
        (make_xlsx(), "report"),
    ]:
        assert WORD in local.index(content, name).text


def test_each_refusal_names_its_cause(local):
    encrypted = COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le")
    locked = open_document("text", "\0 <not XML", manifest="<manifest:encryption-data/>")
    for cause, files in {
        errors.PasswordProtected: [
            *((suffix, encrypted) for suffix in ("docx", "XLSX", "pptx")),
            ("odt", locked),
        ],
        errors.UnsupportedType: [
            *((suffix, COMPOUND_FILE) for suffix in ("doc", "xls", "ppt", "docx")),
            *((suffix, rb"{\rtf1\ansi SECRET\par}") for suffix in ("rtf", "docx", "md")),
            ("xyz", b"SECRET\0\1\2"),
            ("xml", b"<?xml version='1.0'?><SECRET/>"),
            ("json", b'{"SECRET": 1}'),
            ("mp3", b"ID3\4\0\0SECRET"),
            ("zip", zip_of({"a.md": "SECRET", "b.md": "SECRET"})),
            ("dclx", zip_of({"document.xml": "<doclang/>"})),
        ],
        errors.NoText: [
            ("pdf", documents.picture("PDF").read()),
            ("png", documents.picture().read()),
            ("md", documents.picture().read()),
            ("docx", documents.saved(docx.Document())),
            ("md", b" \n"),
        ],
        errors.CouldNotConvert: [
            ("docx", make_docx()[:900]),
            ("odt", locked[:200]),
            ("xlsx", b"SECRET"),
            ("pdf", documents.make_pdf()[:90]),
        ],
    }.items():
        for suffix, content in files:
            name = f"SECRET: out of memory.{suffix}"
            assert local.failure(content, name) == cause.message, (suffix, content[:20])
