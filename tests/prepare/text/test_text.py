"""Text comes out as its author wrote it, whatever its encoding or formatting."""

import io
import random

import docx
import pytest

from tests import documents
from tests.peers.docling import converter
from trio_adapter.causes import errors

RUSSIAN = "Паром уходит на рассвете и возвращается в гавань только вечером."
CHINESE = "渡轮在黎明时分出发，直到傍晚才回到港口。"  # noqa: RUF001
JAPANESE = "フェリーは夜明けに出発し、夕方に港へ戻ります。"
SENTENCES = [
    ("cp1252", "Le bac quitte le môle à l'aube. Prix: 5 €."),
    ("cp1252", "Il traghetto è già partito, però tornerà più tardi."),
    ("cp1252", "Größe: 5 m², £5, ½, © naïve"),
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
def test_text_in_any_common_encoding_is_read(local, encoding, sentence):
    for name, template in TEXTS.items():
        assert sentence in local.index(template.format(sentence).encode(encoding), name).text, name


def test_pages_of_english_do_not_hide_the_encoding(local):
    text = f"{documents.TEXT} " * 7000 + CHINESE
    assert CHINESE in local.index(text.encode("gbk"), "a.md").text


def test_a_stray_nul_is_told_from_utf16_without_a_mark(local):
    text = "Le bac quitte le môle à l'aube."
    for content in (f"{text}\n\nFin\0".encode(), text.encode("utf-16-le")):
        assert text in local.index(content, "a.md").text


def test_a_page_that_declares_its_encoding_is_believed(local):
    page = '<html><head><meta charset="iso-8859-5"></head><body><p>Да</p></body></html>'
    assert local.index(page.encode("iso-8859-5"), "a.html").text == "Да"


def test_text_in_no_known_encoding_is_refused(local):
    for content in [
        bytes(random.Random(0).choices(range(128, 256), k=500)),
        b"SECRET \x81\x8d\x8f\x90\x9d words",
        RUSSIAN.encode()[:-2],
        "Příliš žluťoučký kůň".encode() + b" \x92",
    ]:
        for name in ("SECRET.md", "SECRET.csv", "SECRET.html"):
            assert local.failure(content, name) == errors.UnknownEncoding.message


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
def test_a_word_that_formatting_splits_is_indexed_whole(local, name, make):
    assert "The fee is 12,500 a year" in local.index(make(), name).text


def test_docling_still_splits_such_a_word():
    from docling_core.types.io import DocumentStream

    source = DocumentStream(name="a.docx", stream=io.BytesIO(docx_with_a_split_number()))
    texts = [item.text for item in converter().convert(source).document.texts]
    assert texts == ["The fee is 1", "2", ",500 a year"]


def test_an_exponent_or_a_correction_is_not_joined_to_its_number(local):
    page = b"<p>10<sup>2</sup> litres of H<sub>2</sub>O for <s>10</s>12 coins</p>"
    assert (
        local.index(page, "a.html").text
        == "10<sup>2</sup> litres of H<sub>2</sub>O for 10 12 coins"
    )
    heading = b"# Area ~~10~~12 acres\n\nText"
    assert "Area 10 12 acres" in local.index(heading, "a.md").text


def test_links_that_touch_stay_two_words(local):
    page = b'<p><a href="/a">Home</a><a href="/b">About</a></p>'
    assert local.index(page, "a.html").text == "Home About"


def test_a_page_saved_as_utf_8_is_read_so_whatever_its_tag_says(local):
    page = '<html><head><meta charset="iso-8859-1"></head><body><p>café über</p></body></html>'
    for encoding in ("utf-8", "iso-8859-1"):
        assert local.index(page.encode(encoding), "a.html").text == "café über"
