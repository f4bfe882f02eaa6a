"""HTML is mended inside a book, a mail and a saved page too."""

import base64
import io
import random
import struct
import zlib
from email.message import EmailMessage

import pytest
from PIL import Image

from tests import documents
from tests.prepare.packages import epub
from tests.prepare.web.drafts import draft_of, prepared
from trio_adapter.causes.notices import Lack

PAGE = """<h1>10<sup>5</sup> śą</h1><p><input type="checkbox" checked> a\u200cb, 2<sup>3</sup></p>
<table><tr><td>c<span hidden>SECRET</span></td><td>d</td></tr></table><footer>Foot</footer>"""


def mail_of(html=None, charset="utf-8", text=None):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "a@example.org", "Fähre"
    if text:
        mail.set_content(text)
    if html:
        (mail.add_alternative if text else mail.set_content)(html, "html", charset)
    return mail


def saved_page(html, charset="utf-8"):
    page = mail_of(html, charset)
    page.make_related()
    return page


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.epub", epub(PAGE)),
        ("a.eml", bytes(mail_of(PAGE))),
        ("a.eml", bytes(mail_of(PAGE.replace("\u200c", "&zwnj;"), "iso-8859-2"))),
        ("a.mhtml", bytes(saved_page(PAGE))),
        ("a.mht", bytes(saved_page(PAGE.replace("\u200c", "&zwnj;"), "cp1250"))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_page_inside_another_file_is_indexed_as_it_is_shown(both, name, content):
    indexed = both.index(content, name)
    for owed in ("10<sup>5</sup> śą", "☒ a\u200cb, 2<sup>3</sup>", "Foot"):
        assert owed in indexed.text
    assert "SECRET" not in indexed.text
    assert indexed.warnings == []


def test_one_that_needs_no_edit_goes_byte_for_byte():
    for name, content in [
        ("a.epub", epub("<p>Fähre</p>")),
        ("a.eml", bytes(mail_of("<p>Fähre</p>"))),
        ("a.eml", bytes(mail_of(PAGE, text="Docling reads this instead."))),
        ("a.mhtml", bytes(saved_page("<p>Fähre</p>"))),
    ]:
        assert prepared(content, name) == content, name


@pytest.mark.parametrize("subtype", ["alternative", "mixed"])
def test_a_line_of_plain_text_does_not_stand_for_a_whole_mail(both, subtype):
    news = "The ferry leaves at nine from the north quay, and returns before dark."
    mail = mail_of(f"<p>{news}</p>", text="View in <html>.")
    mail.set_type(f"multipart/{subtype}")
    assert both.index(bytes(mail), "a.eml").lines[-2:] == ["View in <html>.", news]


def test_a_mail_tells_of_its_attachments(both):
    mail = mail_of(text="See the list.")
    mail.add_attachment(b"SECRET", "application", "pdf", filename="list.pdf")
    indexed = both.index(bytes(mail), "a.eml")
    assert (indexed.lines[-1], indexed.warnings) == ("See the list.", [Lack.ATTACHMENTS.value])


def test_also_of_a_text_file_that_is_to_be_shown_inline():
    mail = mail_of(text="See the list.")
    mail.add_attachment("a,b", "csv", filename="list.csv", disposition="inline")
    assert draft_of(bytes(mail), "a.eml").lacks == [Lack.ATTACHMENTS]


def test_but_not_of_a_logo_or_a_signature():
    mail = mail_of('<p>Hello</p><img src="cid:logo">')
    mail.add_related(documents.picture().read(), "image", "png", cid="<logo>", disposition="inline")
    mail.add_attachment(b"0", "application", "pkcs7-signature", filename="smime.p7s")
    assert draft_of(bytes(mail), "a.eml").lacks == []


def test_so_does_a_mail_that_outlook_has_saved():
    def saved(entry):
        return b"\xd0\xcf\x11\xe0".ljust(512, b"\0") + entry.encode("utf-16-le")

    assert draft_of(saved("__attach_version1.0_#00000000"), "a.msg").lacks == [Lack.ATTACHMENTS]
    assert draft_of(saved("__recip_version1.0_#00000000"), "a.msg").lacks == []


def png_of(width, height):
    """Only its header has that size."""
    small = documents.picture().read()
    header = b"IHDR" + struct.pack(">II", width, height) + small[24:29]
    return small[:12] + header + zlib.crc32(header).to_bytes(4) + small[33:]


@pytest.mark.parametrize(
    ("name", "form"),
    [("a.html", '<p>a</p><img src="{}"><img src="{}">'), ("a.md", "a\n\n![]({}) ![]({})")],
)
def test_a_huge_picture_costs_only_itself_and_is_told_of(both, name, form):
    pictures = [png_of(20_000, 10_000), documents.picture().read()]
    uris = [f"data:image/png;base64,{base64.b64encode(each).decode()}" for each in pictures]
    indexed = both.index(form.format(*uris).encode(), name)
    assert (indexed.lines, indexed.warnings) == (["a", "<picture>"], [Lack.HUGE_PICTURES.value])


def test_so_it_is_in_a_saved_page():
    page = saved_page('<p>a</p><img src="cid:x">')
    page.add_related(png_of(20_000, 10_000), "image", "png", cid="<x>")
    assert draft_of(bytes(page), "a.mhtml").lacks == [Lack.HUGE_PICTURES]


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("iso-8859-1", "cp1252", "The \u201cTern\u201d costs €5"),
        ("gb2312", "gbk", "朱镕基在黎明时分出发"),
        ("", "cp1252", "Die Fähre fährt früh über den Fluß."),
        ("", "utf-8-sig", "Môle"),
        ("cp850", "cp850", "Môle"),
    ],
)
def test_a_mail_is_read_as_its_mailer_meant_it(both, label, encoding, text):
    charset = f"; charset={label}" if label else ""
    head = f"Subject: Fares\nFrom: a@example.org\nContent-Type: text/plain{charset}"
    lines = both.index(f"{head}\n\n{text}\n".encode(encoding), "a.eml").lines
    assert lines == ["# Fares", "From: a@example.org", text]


def noise(side):
    file, pixels = io.BytesIO(), random.Random(side).randbytes(side * side)
    Image.frombytes("L", (side, side), pixels).save(file, "PNG")
    return file.getvalue()


def uri_of(picture):
    return f"data:image/png;base64,{base64.b64encode(picture).decode()}"


EMBEDDING = {
    "a.html": """<img src="{0}"><h1>a<img src="{0}"></h1><p>b<img src="{1}" alt="Map">c</p>
    <figure><img src="{0}"><img src="{0}"><figcaption>Quay <a href="/d">d</a></figcaption></figure>
    <figure><img src="{0}"><figcaption></figcaption></figure><a href="/e"><img src="{0}"></a>
    <ul><li>f<img src="{0}"></ul><table><tr><td>g<img src="{0}"><td><img src="{0}"></table>""",
    "a.md": "# a\n\n![Map]({1})\n\n- b ![]({0})\n",
}


@pytest.mark.parametrize("name", EMBEDDING)
def test_any_docling_keeps_the_pictures_that_a_page_embeds(local, stock, name):
    short, long = noise(20), noise(600)
    content = EMBEDDING[name].format(uri_of(short), uri_of(long)).encode()
    theirs, ours = stock.index(content, name), local.index(content, name)
    assert (theirs.lines, theirs.warnings) == (ours.lines, [])
    assert (set(theirs.pictures), len(theirs.pictures)) == ({short, long}, content.count(b"data:"))


def test_a_crowd_of_small_pictures_costs_no_text(stock):
    page = f'<p>a</p><img src="{uri_of(noise(400))}">' * 12 + "<footer>b</footer>"
    indexed = stock.index(page.encode(), "a.html")
    assert (indexed.text.split()[-1], len(indexed.pictures)) == ("b", 7)
    assert "pictures that some were left out" in indexed.warnings[0]
    assert set(indexed.lines) == {"a", "<picture>", "b"}
