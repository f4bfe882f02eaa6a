"""The characters that went through Docling as stand-ins come back, with or without recovery."""

import io
import json
import zipfile

import pytest

from tests.bundle.items import document, item
from tests.bundle.mending import json_of, mend
from tests.peers.docling import zip_of
from trio_adapter.bundle.disguises import Disguises
from trio_adapter.settings import Recovery
from trio_adapter.stand_ins import STAND_INS

ORIGINAL = "a".join(STAND_INS) + r" \ufdd0 is no escape"
DISGUISED = ORIGINAL.translate(str.maketrans(STAND_INS))


@pytest.mark.parametrize("setting", [Recovery.VISIBLE, Recovery.OFF])
@pytest.mark.parametrize("label", ["text", "checkbox_selected"])
@pytest.mark.parametrize("escapes", [True, False])
def test_they_are_restored(setting, label, escapes):
    root = json.loads(json_of(document(item("texts/0", label, text=DISGUISED))))
    bundle = zip_of({"a.json": json.dumps(root, ensure_ascii=escapes), "a.md": DISGUISED})
    mended, _ = mend(bundle, adapter_recover_text=setting)
    assert json.loads(json_of(mended))["texts"][0]["text"].removeprefix("☒ ") == ORIGINAL
    assert zipfile.ZipFile(io.BytesIO(mended)).read("a.md").decode() == ORIGINAL


def test_wherever_the_chunks_are_cut():
    disguises, text = Disguises(), json.dumps(DISGUISED[:1]).encode()
    chunks = list(disguises.watch(bytes([byte]) for byte in text))
    assert json.loads(b"".join(disguises.restore_json(iter(chunks)))) == ORIGINAL[:1]
