"""Whole roads from a file to LightRAG's index: through the local Docling, and a stock one."""

import io
import json
import zipfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.peers import lightrag
from tests.peers.adapter import Adapter, eventually, is_gone
from tests.peers.docling import Atlas
from tests.peers.stock_docling import stock_docling


@dataclass
class Indexed:
    """What LightRAG's IR builder makes of a result."""

    text: str  # with the tables' cells, and with single spaces
    tables: list
    pictures: list
    lines: list  # in reading order, with a table as "[a|b] [c|d]"
    warnings: list


class Road(Adapter):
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
            files = {asset.ref: _content_of(asset.source) for asset in document.assets}
        blocks = document.blocks
        tables = [table for block in blocks for table in block.tables]
        cells = [cell for table in tables for row in table.rows for cell in row]
        text = " ".join([*(block.content_template for block in blocks), *cells])
        pictures = [files.get(each.asset_ref) for block in blocks for each in block.drawings]
        written = "\n".join(map(lightrag._written_out, blocks)).splitlines()
        lines = [" ".join(line.split()) for line in written if line.strip()]
        return Indexed(" ".join(text.split()), tables, pictures, lines, warnings)


def _content_of(source):
    return source if isinstance(source, bytes) else source.read_bytes()


@dataclass
class Both:
    """A document is indexed the same whichever Docling converts it."""

    local: Road
    stock: Road

    def index(self, content, name, **fields):
        local, stock = (road.index(content, name, **fields) for road in (self.local, self.stock))
        assert (_words(stock), stock.warnings) == (_words(local), local.warnings)
        return local

    def failure(self, content, name, **fields):
        local, stock = (road.failure(content, name, **fields) for road in (self.local, self.stock))
        assert stock == local
        return local


def _words(indexed):
    """Without the pictures, since a stock Docling that finds LibreOffice draws shapes as such."""
    lines = (" ".join(line.replace("<picture>", "").split()) for line in indexed.lines)
    return list(filter(None, lines))


@contextmanager
def open_local(folder, **settings):
    """No document may cost the adapter a worker or get into its log."""
    with Road(folder, **settings) as adapter:
        yield adapter
        _require_a_clean_log(adapter)
        # A killed process loses what `make coverage` saw, and an adapter that stops kills its
        # workers. So they go first: each exits by itself at a line that is no request.
        workers = adapter.workers
        for worker in workers:
            with suppress(OSError):  # a preparer has just ended for want of work
                Path(f"/proc/{worker.pid}/fd/0").write_text("\n")
        eventually(lambda: all(map(is_gone, workers)))


@contextmanager
def open_stock(folder, **settings):
    with Atlas() as atlas, Road(folder, **atlas.settings, **settings) as adapter:
        atlas.convert, adapter.atlas = stock_docling, atlas
        yield adapter
        _require_a_clean_log(adapter)


def _require_a_clean_log(adapter):
    for forbidden in ("SECRET", "Traceback", "unexpected", "ended with status"):
        assert forbidden not in adapter.log
