import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.peers import lightrag
from tests.peers.adapter import Adapter, eventually, is_gone


@dataclass
class Indexed:
    """What LightRAG's IR builder makes of a result."""

    text: str  # with the tables' cells, and with single spaces
    tables: list
    pictures: list
    lines: list  # in reading order, with a table as "[a|b] [c|d]"
    warnings: list


class Local(Adapter):
    def bundle(self, content, name, **fields):
        return zipfile.ZipFile(io.BytesIO(self.convert(content, name, **fields)))

    def json(self, content, name, **fields):
        return json.loads(self.bundle(content, name, **fields).read(f"{Path(name).stem}.json"))

    def index(self, content, name, **fields):
        from lightrag.parser.external.docling.ir_builder import DoclingIRBuilder

        task = self.ready(content, name, **fields)
        warnings = self.poll(task).get("warnings") or []
        bundle = self.http.get(f"/v1/result/{task}").raise_for_status().content
        with TemporaryDirectory() as folder:
            zipfile.ZipFile(io.BytesIO(bundle)).extractall(folder)
            document = DoclingIRBuilder().normalize_from_workdir(Path(folder), document_name=name)
            files = {asset.ref: asset.source.read_bytes() for asset in document.assets}
        blocks = document.blocks
        tables = [table for block in blocks for table in block.tables]
        cells = [cell for table in tables for row in table.rows for cell in row]
        text = " ".join([*(block.content_template for block in blocks), *cells])
        pictures = [files.get(each.asset_ref) for block in blocks for each in block.drawings]
        written = "\n".join(map(lightrag._written_out, blocks)).splitlines()
        lines = [" ".join(line.split()) for line in written if line.strip()]
        return Indexed(" ".join(text.split()), tables, pictures, lines, warnings)


@pytest.fixture(scope="session")
def local(tmp_path_factory):
    """One adapter for all these tests. No document may cost it its worker or get into its log."""
    with Local(tmp_path_factory.mktemp("local")) as adapter:
        yield adapter
        for forbidden in ("SECRET", "Traceback", "unexpected", "ended with status"):
            assert forbidden not in adapter.log
        # A killed process loses what `make coverage` saw, and an adapter that stops kills its
        # worker. So the worker goes first: it exits by itself at a line that is no request.
        workers = adapter.workers
        for worker in workers:
            Path(f"/proc/{worker.pid}/fd/0").write_text("\n")
        eventually(lambda: all(map(is_gone, workers)))
