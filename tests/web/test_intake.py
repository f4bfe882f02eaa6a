"""The multipart intake: however the body is arranged and cut, the bytes stored are those sent."""

from itertools import pairwise

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from trio_adapter.causes import errors
from trio_adapter.web.intake import receive_document, safe_name

pytestmark = pytest.mark.trio

BOUNDARY = b"xYz"
DELIMITER = b"\r\n--" + BOUNDARY
near_boundaries = st.sampled_from([b"\r", b"\n", b"\r\n", b"--", BOUNDARY, DELIMITER[:-1]])
contents = st.lists(near_boundaries | st.binary(min_size=1, max_size=9), min_size=1).map(b"".join)
names = st.text(st.characters(categories=["L", "N", "So"]), min_size=1, max_size=20)
fields = st.lists(
    st.tuples(st.sampled_from(["do_ocr", "ocr_lang", "files"]), st.text()), max_size=5
)


class Memory:
    content, size = b"", 0

    async def write(self, offset, pieces):
        self.content = self.content[:offset] + b"".join(pieces)
        self.size = len(self.content)


def encode(parts):
    opening = b"--" + BOUNDARY + b"\r\nContent-Disposition: form-data; "
    encoded = [opening + head + b"\r\n\r\n" + value + b"\r\n" for head, value in parts]
    return b"".join(encoded) + b"--" + BOUNDARY + b"--\r\n"


async def receive(body, cuts=()):
    async def chunks():
        for start, end in pairwise(sorted({0, *cuts, len(body)})):
            yield body[start:end]

    content_type = f'Multipart/Form-Data; charset=utf-8; boundary="{BOUNDARY.decode()}"'
    return await receive_document(content_type, None, chunks(), 10_000, Memory())


@settings(max_examples=400)
@given(content=contents, name=names, fields=fields, data=st.data())
async def test_the_bytes_stored_are_the_bytes_sent(content, name, fields, data):
    assume(DELIMITER not in b"\r\n" + content)
    parts = [(f'name="{key}"'.encode(), value.encode()) for key, value in fields]
    document = (f'name="files"; filename="{name}.pdf"'.encode(), content)
    parts.insert(data.draw(st.integers(0, len(parts))), document)
    body = encode(parts)
    cuts = data.draw(st.sets(st.integers(0, len(body))) | st.just(range(len(body))))
    received = await receive(body, cuts)
    assert (received.file.content, received.name) == (content, f"{name}.pdf")
    assert received.fields == fields


async def test_a_body_cut_anywhere_is_refused():
    body = encode([(b'name="files"; filename="a.pdf"', b"text"), (b'name="do_ocr"', b"true")])
    for length in range(len(body) - len(b"\r\n")):
        with pytest.raises(errors.BrokenForm):
            await receive(body[:length])


async def test_a_name_in_a_legacy_encoding_keeps_its_extension():
    body = encode([('name="files"; filename="résumé.pdf"'.encode("cp1252"), b"text")])
    assert (await receive(body)).name == "r\ufffdsum\ufffd.pdf"


@given(stem=st.binary() | st.text(min_size=200).map(str.encode))
async def test_any_name_becomes_one_short_segment_with_its_extension(stem):
    name = safe_name(stem + b"a.tar.gz")
    assert name.endswith("a.tar.gz")
    assert len(name.encode()) <= 240
    assert not set(name) & set("/\\\r\n\0")
