"""The manual's lines that load a folder into LightRAG, with nothing replaced but the port."""

import os
import re
import shutil
import subprocess

import httpx
import pytest

from tests import ROOT, documents
from tests.peers.adapter import free_port
from tests.peers.docling import Loopback
from tests.real import language_model
from tests.real.programs import wait_for_url
from tests.real.test_stack import lightrag_server

pytestmark = [pytest.mark.stack, pytest.mark.timeout(600)]

GOOD = {
    "log.md": "log.md",
    "2024/log.md": "2024__log.md",
    "2024/first quarter/log.docx": "2024__first quarter__log.docx",
    "-Überblick; $(a), 'b' \"c\": \\d.html": "-Überblick; $(a), 'b' _c__ _d.html",
}
BAD = {"2024/cut.docx": b"PK\x03\x04", "empty.md": b"", "program.exe": b"MZ"}
HIDDEN = [".draft.md", ".git/notes.md"]


def recipe():
    page = (ROOT / "docs/commands.md").read_text()
    section = page.partition("\n## Loading a folder into LightRAG\n")[2]
    return re.search(r"```sh\n(.+?)```", section, re.DOTALL)[1]


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)


@pytest.mark.parametrize("version", ["1.5.4", "1.5.7"])
def test_a_tree_is_loaded_and_what_failed_is_listed(start, tmp_path, need, monkeypatch, version):
    need(shutil.which("jq"), "jq")
    monkeypatch.setenv("LIGHTRAG_API_KEY", "key")
    tree, home, port = tmp_path / "tree", tmp_path / "lightrag", free_port()
    home.mkdir()
    for number, name in enumerate([*GOOD, *HIDDEN]):
        fact = f"Kittiwake{number:02} carries {number} crates."
        write(tree / name, documents.MAKERS[(tree / name).suffix](fact))
    for name, content in BAD.items():
        write(tree / name, content)

    def load():
        """The names that it lists."""
        shown = subprocess.run(
            ["sh", "-c", recipe().replace("9621", str(port))],
            cwd=tree,
            env=os.environ | {"no_proxy": "127.0.0.1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
            check=True,
        ).stdout
        return sorted(line.partition(": ")[0] for line in shown.splitlines())

    with (
        Loopback(language_model.respond) as model,
        lightrag_server(version, home, port, start(patient=True), model),
    ):
        url = f"http://127.0.0.1:{port}"
        wait_for_url(f"{url}/health")
        failed = sorted(name.replace("/", "__") for name in BAD)
        assert load() == failed
        listed = httpx.post(
            f"{url}/documents/paginated", json={}, headers={"X-API-Key": "key"}, trust_env=False
        ).json()["documents"]
        processed = {row["file_path"] for row in listed if row["status"] == "processed"}
        assert processed == set(GOOD.values())

        # LightRAG fails a copy of a document that it has, which must end the wait too.
        write(tree / "copy/log.md", (tree / "log.md").read_bytes())
        write(tree / "new.md", b"Kittiwake09 carries 9 crates.")
        assert load() == sorted([*failed, *GOOD.values(), "copy__log.md"])
