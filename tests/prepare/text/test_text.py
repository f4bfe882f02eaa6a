"""Text comes out as its author wrote it, whatever its encoding or formatting."""

import io

import docx
import pytest

from tests import documents
from tests.peers.docling import converter
from tests.prepare.web.drafts import prepared
from trio_adapter.causes import errors

RUSSIAN = "Паром уходит на рассвете и возвращается в гавань только вечером."
CHINESE = "渡轮在黎明时分出发，直到傍晚才回到港口。"  # noqa: RUF001
JAPANESE = "フェリーは夜明けに出発し、夕方に港へ戻ります。"
SENTENCES = [
    ("cp1252", "Le bac quitte le môle à l'aube. Prix: 5 €."),
    ("cp1252", "Die Fähre fährt früh. Größe: 5 m², Preis: £5"),
    (
        "cp1250",
        "Prom odpływa o świcie. Jeśli pogoda się nie zmieni, wróci późną nocą.",
    ),
    ("cp1251", RUSSIAN),
    ("koi8-r", RUSSIAN),
    ("cp1253", "Το πλοίο φεύγει την αυγή και επιστρέφει στο λιμάνι το βράδυ."),  # noqa: RUF001
    ("gbk", CHINESE),
    ("big5", "渡輪在黎明時分出發，直到傍晚才回到港口。"),  # noqa: RUF001
    ("shift_jis", JAPANESE),
    ("euc-jp", JAPANESE),
    ("cp949", "여객선은 새벽에 출발해서 저녁에 항구로 돌아옵니다."),
    *((encoding, CHINESE) for encoding in ["utf-8-sig", "utf-16", "utf-32"]),
]
TEXTS = {
    "a.md": "# Notes\r\n\r\n{}\r\n",
    "a.TXT": "{}",
    "a.csv": 'id;note\n1;"{}"\n',
    "a.html": "<html><body><p>{}</p></body></html>",
    "b.html": '<html><head><meta charset="utf-8"></head><body><p>{}</p></body></html>',
    "a.adoc": "= Notes\n\n{}\n",
    "a.tex": "\\documentclass{{article}}\\begin{{document}}{}\\end{{document}}",
}


@pytest.mark.parametrize(("encoding", "sentence"), SENTENCES, ids=[e for e, _ in SENTENCES])
def test_text_in_any_common_encoding_is_read(both, encoding, sentence):
    for name, template in TEXTS.items():
        assert sentence in both.index(template.format(sentence).encode(encoding), name).text, name


def test_pages_of_english_do_not_hide_a_late_umlaut(both):
    text = f"{documents.TEXT}\n" * 7000 + "Signed in Köln"
    assert both.index(text.encode("cp1252"), "a.txt").lines[-1] == "Signed in Köln"


def test_a_stray_nul_is_told_from_utf16_without_a_mark(both):
    text = "Le bac quitte le môle à l'aube."
    for content in (f"{text}\n\nFin\0".encode(), text.encode("utf-16-le")):
        assert text in both.index(content, "a.md").text


def test_a_page_that_declares_its_encoding_is_believed(both):
    page = '<html><head><meta charset="iso-8859-5"></head><body><p>Да</p></body></html>'
    assert both.index(page.encode("iso-8859-5"), "a.html").text == "Да"


def test_text_in_no_known_encoding_is_refused(both):
    for name in ("SECRET.md", "SECRET.txt", "SECRET.html"):
        assert both.failure(RUSSIAN.encode()[:-2], name) == errors.UnknownEncoding.message


def docx_with_a_split_number(style=None):
    document = docx.Document()
    paragraph = document.add_paragraph("The fee is 1", style)
    paragraph.add_run("2").bold = True
    paragraph.add_run(",500 a year")
    return documents.saved(document)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.docx", docx_with_a_split_number),
        ("a.docx", lambda: docx_with_a_split_number("List Bullet")),
        ("a.adoc", lambda: b"The fee is 1**2**,500 a year"),
    ],
)
def test_a_word_that_formatting_splits_is_indexed_whole(both, name, make):
    assert "The fee is 12,500 a year" in both.index(make(), name).text


def test_docling_still_splits_such_a_word():
    from docling_core.types.io import DocumentStream

    source = DocumentStream(name="a.docx", stream=io.BytesIO(docx_with_a_split_number()))
    texts = [item.text for item in converter().convert(source).document.texts]
    assert texts == ["The fee is 1", "2", ",500 a year"]


def test_an_exponent_or_a_correction_is_not_joined_to_its_number(both):
    page = b"<p>10<sup>2</sup> litres of H<sub>2</sub>O for <s>10</s>12 coins</p>"
    assert (
        both.index(page, "a.html").text == "10<sup>2</sup> litres of H<sub>2</sub>O for 10 12 coins"
    )
    heading = b"# Area ~~10~~12 acres\n\nText"
    assert "Area 10 12 acres" in both.index(heading, "a.md").text


def test_links_that_touch_stay_two_words(both):
    page = b'<p><a href="/a">Home</a><a href="/b">About</a></p>'
    assert both.index(page, "a.html").text == "Home About"


def test_a_page_saved_as_utf_8_is_read_so_whatever_its_tag_says(both):
    page = '<html><head><meta charset="iso-8859-1"></head><body><p>café über</p></body></html>'
    for encoding in ("utf-8", "iso-8859-1"):
        assert both.index(page.encode(encoding), "a.html").text == "café über"


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("iso-8859-1", "cp1252", "Café for €14"),
        ("utf-16", "ascii", "Open"),
        ("iso-8859-2", "iso-8859-2", "śą"),
    ],
)
def test_a_label_means_what_it_does_to_a_browser(both, label, encoding, text):
    page = f'<html><head><meta charset="{label}"></head><body><p>{text}</p></body></html>'
    assert both.index(page.encode(encoding), "a.html").text == text


@pytest.mark.parametrize(
    "text",
    [
        "# of belts: 4\n\n2*3*4 and __draft__ in <b>_old_</b> &amp; " + "_" * 30,
        "port,ships\nOban,12\nMallaig,7",
        "<html>\n    \u201cindented\u201d \u2013 \u0645\u06cc\u200c\u0634\u0648\u062f",
        "BMW and MZ",
    ],
)
def test_a_plain_text_arrives_verbatim(both, text):
    content = text.replace("\n", "\r\n").encode()
    assert both.index(content, "a.txt").text == " ".join(text.split())
    assert [each["text"] for each in both.stock.json(content, "a.txt")["texts"]] == [text]


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.adoc", "a.tex"])
@pytest.mark.parametrize("start", ["BMW", "MZ", "ID3", "GIFs"])
def test_a_text_that_starts_like_another_format_is_read(both, name, start):
    assert both.index(f"{start} and more".encode(), name).text == f"{start} and more"


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html", "a.eml", "a.mhtml"])
def test_a_word_file_under_another_suffix_is_left_alone(name):
    content = docx_with_a_split_number()
    assert prepared(content, name) == content
