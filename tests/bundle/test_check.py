"""Checking a bundle and mending its picture paths."""

import io
import json
import os
import random
import re
import tracemalloc
import zipfile
from contextlib import suppress
from pathlib import PureWindowsPath
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import documents
from tests.bundle import mending
from tests.peers.docling import Upload, real_docling, zip_of
from tests.peers.stock_docling import convert, saved_as_by_atlas
from trio_adapter.bundle.check import check_and_mend
from trio_adapter.bundle.picture_paths import PicturePaths
from trio_adapter.causes import errors
from trio_adapter.settings import Settings
from trio_adapter.units import MIB

DEFAULTS = Settings()


def opener(path):
    return lambda: io.FileIO(path, "r+")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "result.zip"


@pytest.fixture
def mend(path):
    def mend(bundle, checkpoint=lambda: None, **overrides):
        path.write_bytes(bundle)
        check_and_mend(DEFAULTS.model_copy(update=overrides), opener(path), checkpoint)
        return path.read_bytes()

    return mend


def members_of(bundle):
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def referring_to(*uris, **more):
    return json.dumps({"pictures": [{"image": {"uri": uri}} for uri in uris], **more}, indent=2)


def saved_by_docling(relative_folder=None, text=documents.TEXT):
    return real_docling(Upload("a.docx", documents.make_docx(text), [], {}), relative_folder)


def test_a_mended_bundle_is_what_docling_saves_with_relative_paths(mend):
    text = 'See "uri": "/tmp/x/assets/a.png" and ![Image](/tmp/x/assets/a.png)'
    relative = saved_by_docling("assets", text)
    absolute = saved_by_docling(text=text)
    expected, mended = members_of(relative), members_of(mend(absolute))
    assert mended.keys() == expected.keys()
    assert mended["a.md"] == expected["a.md"] != members_of(absolute)["a.md"]
    for key in ("pictures", "texts", "tables"):
        assert json.loads(mended["a.json"])[key] == json.loads(expected["a.json"])[key]
    assert mend(relative) == relative


def test_a_bundle_from_a_windows_host(mend):
    from docling_core.types.doc import DoclingDocument, ImageRefMode

    members = members_of(saved_by_docling("assets"))
    document = DoclingDocument.model_validate_json(members["a.json"])
    image = document.pictures[0].image
    name = str(image.uri)
    image.uri = type(image.uri)(str(PureWindowsPath(r"C:\Users\Zoë (work)\Temp\t1", name)))
    members["a.json"] = json.dumps(document.export_to_dict())
    members["a.md"] = document.export_to_markdown(image_mode=ImageRefMode.REFERENCED)
    assert "C:" in members["a.md"]
    mended = members_of(mend(zip_of(members)))
    assert json.loads(mended["a.json"])["pictures"][0]["image"]["uri"] == name
    assert f"![Image]({name})" in mended["a.md"].decode()


@pytest.mark.parametrize(
    ("uri", "link", "member"),
    [
        ("/tmp/r/assets/a.png", "/tmp/r/assets/a.png", "assets/a.png"),
        ("/tmp/r/assets/a.png", "/tmp/r/assets/a.png", "a.png"),
        ("/tmp/r/assets/a.png", "/tmp/r/assets/a.png", "deep/er/pictures/a.png"),
        (r"C:\T (x)\assets\a.png", r"C:\T (x)\assets\a.png", "assets/a.png"),
        (r"C:\T\assets\a.png", "C:%5CT%5Cassets%5Ca.png", "assets/a.png"),
        (r"\\host\share\assets\a.png", "file://host/share/assets/a.png", "assets/a.png"),
        ("file:///tmp/r%20s/assets/a.png", "file:///tmp/r%20s/assets/a.png", "assets/a.png"),
        (r"assets\a.png", r"assets\a.png", "assets/a.png"),
        ("/tmp/r/图/a.png", "/tmp/r/%E5%9B%BE/a.png", "图/a.png"),
    ],
)
def test_a_reference_is_mended_wherever_its_file_is(mend, uri, link, member):
    before = {"a.md": f"![Image]({link})", member: "png", "a.json": referring_to(uri)}
    after = members_of(mend(zip_of(before)))
    assert after == {
        "a.md": f"![Image]({member.replace('图', '%E5%9B%BE')})".encode(),
        member: b"png",
        "a.json": referring_to(member).encode(),
    }


@pytest.mark.parametrize("folder", ["a b", "a%20b", "a)b", "a(b", "a) (b)).png)"])
def test_a_markdown_link_is_mended_whatever_the_provider_s_path_holds(mend, folder):
    path = f"/tmp/{folder}/a.png"
    line = "| ![]({0}) (left) | ![]({0}) | :)"
    for link in (path, quote(path)):
        before = {"a.json": referring_to(path), "a.md": line.format(link), "a.png": "png"}
        assert members_of(mend(zip_of(before)))["a.md"].decode() == line.format("a.png")
    saved = saved_as_by_atlas(convert("a.docx", documents.make_docx()), folder)
    assert re.search(rb"!\[Image\]\(assets/\w+\.png\)$", members_of(mend(saved))["a.md"])


def test_files_of_one_name_are_told_apart_by_their_folders(mend):
    names = ["x/a.png", "y/a.png", "y/x/a.png"]
    before = {"a.json": referring_to(*(f"/tmp/r/{name}" for name in names))}
    after = members_of(mend(zip_of(before | dict.fromkeys(names, "png"))))
    assert after["a.json"].decode() == referring_to(*names)


def test_no_more_of_the_provider_s_folders_are_remembered_than_the_zip_warrants():
    paths, uris = PicturePaths(["a.png"]), [f"/{number}/a.png" for number in range(3)]
    mended = b"".join(paths.mend_json(paths.scan([referring_to(*uris).encode()])))
    assert mended.decode() == referring_to(*["a.png"] * 3)
    links = [f"![]({uri})".encode() for uri in uris]
    assert b"".join(paths.mend_markdown(links)) == b"![](a.png)![](a.png)![](/2/a.png)"


def test_a_result_that_longer_paths_push_over_the_limit_is_too_large(mend):
    name = f"{random.Random(0).randbytes(100).hex()}/a.png"
    bundle = zip_of({"a.json": referring_to("/a.png"), name: "png"})
    mended = mend(bundle)
    assert mend(bundle, adapter_max_result_bytes=len(mended)) == mended
    with pytest.raises(errors.ResultTooLarge):
        mend(bundle, adapter_max_result_bytes=len(bundle))


def test_other_json_may_lie_beside_the_document(mend):
    bundle = zip_of({"a.json": "{}", "warnings.json": "[]"})
    assert mend(bundle) == bundle


def test_text_that_looks_like_a_path_stays(mend):
    path = "/tmp/r/assets/a.png"
    texts = {"text": path, "orig": f'{{"uri": "{path}"}}', 'say "uri': path, "hyperlink": path}
    prose = f"{path} and [a link]({path})\n\n    ![mine](/home/me/assets/a.png)\n\n"
    others = ["https://host.invalid/assets/a.png", "data:image/png;base64,a.png", "/tmp/r/none.png"]
    before = {
        "a.json": referring_to(path, *others, **texts),
        "a.md": f"{prose}![Image]({path})",
        "assets/a.png": "png",
    }
    after = members_of(mend(zip_of(before)))
    assert after["a.json"].decode() == referring_to("assets/a.png", *others, **texts)
    assert after["a.md"].decode() == f"{prose}![Image](assets/a.png)"
    untouched = zip_of(before | {"a.json": referring_to(*others, **texts)})
    assert mend(untouched) == untouched


@given(st.integers(1, 40_000), st.lists(st.integers(0, 20_000), max_size=6))
def test_mending_does_not_depend_on_where_the_stream_is_cut(step, gaps):
    def document(uri):
        items = [{"text": '"' * gap, '"uri': "/r/a.png", "uri": uri} for gap in gaps]
        return json.dumps(items).encode()

    text, step = document("/r/a.png"), max(step, sum(gaps) // 500)
    chunks = [text[start : start + step] for start in range(0, len(text), step)]
    assert b"".join(PicturePaths(["a.png"]).mend_json(chunks)) == document("a.png")


def test_a_long_json_is_mended_in_flat_memory(path):
    item = json.dumps({"text": "word " * 2000, "uri": "/tmp/r/assets/a.png"}).encode() + b","
    count = 32 * MIB // len(item) + 1
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        bundle.writestr("assets/a.png", "png")
        bundle.writestr("a.json", b'{"items": [' + item * count + b"0]}")
    tracemalloc.start()
    try:
        check_and_mend(DEFAULTS, opener(path), lambda: None)
        assert tracemalloc.get_traced_memory()[1] < 8 * MIB
    finally:
        tracemalloc.stop()
    assert members_of(path.read_bytes())["a.json"].count(b'"uri": "assets/a.png"') == count


@pytest.mark.parametrize("heavy", ["assets/b.png", "a.md"])
def test_mending_a_result_at_the_limit_stays_within_the_slot_s_share(mend, path, heavy):
    limits = {"max_file_size": MIB, "adapter_max_result_bytes": 8 * MIB}
    before = {"a.json": referring_to("/r/a.png"), heavy: os.urandom(8 * MIB - 9000), "a.png": "png"}
    sizes = []

    def measure():
        sizes.append(sum(file.stat().st_size for file in path.parent.iterdir()))

    after = members_of(mend(zip_of(before), measure, **limits))
    assert (after[heavy], after["a.json"]) == (before[heavy], referring_to("a.png").encode())
    assert 8 * MIB < max(sizes) <= 9 * MIB


def test_the_work_stops_at_any_checkpoint(mend):
    bundle = zip_of({"a.json": referring_to("/r/a.png"), "a.png": os.urandom(2 * MIB)})
    calls = []
    mend(bundle, lambda: calls.append(None))
    assert len(calls) > 24  # three passes, in steps of 256 KiB
    for allowed in range(len(calls)):
        with pytest.raises(mending.Cancelled):
            mend(bundle, mending.cancelling_after(allowed))


@pytest.mark.parametrize(
    "make",
    [
        lambda: b"",
        lambda: zip_of({}),
        lambda: zip_of({"a.md": "text", "inner/a.json": "{}"}),
        lambda: zip_of({"a.json": ""}),
        lambda: zip_of({"a.json": "<html>"}),
        lambda: zip_of({"a.json": '{"cut": '}),
        lambda: zip_of({"a.json": "{}"})[:-1],
        lambda: zip_of({"a.json": "{}", "../a.png": ""}),
        lambda: zip_of({"a.json": "{}", "/a.png": ""}),
        lambda: zip_of({"a.json": "{}", "a.png": "pixels"}).replace(b"pixels", b"damage"),
        lambda: zip_of({"a.json": "{}"}, zipfile.ZIP_BZIP2),
        lambda: zip_of({"a.json": "{}", "a.png": bytes(MIB)}, zipfile.ZIP_DEFLATED),
        lambda: zip_of({"a.json": "{}"} | {f"{n:01000}": "" for n in range(4200)}),
    ],
)
def test_an_invalid_result(mend, make):
    with pytest.raises(errors.InvalidResult):
        mend(make(), adapter_max_inflated_bytes=MIB)


def test_random_damage_is_refused_or_harmless():
    chance = random.Random(1)
    whole = {"a.json": referring_to("/r/a.png"), "a.md": "![](/r/a.png)", "a.png": "png" * 9}
    for _ in range(3000):
        damaged = bytearray(zip_of(whole, zipfile.ZIP_DEFLATED))
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        with suppress(errors.InvalidResult):
            assert "a.json" in members_of(mending.mend(damaged)[0])
