"""LightRAG's own Docling client and IR builder. They use asyncio, so they get a process."""

import asyncio
import base64
import io
import json
import logging
import os
import re
import socket
import subprocess
import sys
import time
import zipfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests import ROOT

VERSIONS = ["1.5.4", "1.5.7"]
# In the client's process this name has two addresses, as a service of two containers has.
TWO_ADAPTERS, ITS_ADDRESSES = "adapter.test", ["127.0.0.2", "127.0.0.3"]


def launch(version, arguments, folder, variables, module=__name__, **pipes):
    path = os.pathsep.join([f"{sys.prefix}/lightrag-{version}", str(ROOT)])
    return subprocess.Popen(
        [sys.executable, "-m", module, version, *map(str, arguments)],
        env=os.environ | variables | {"PYTHONPATH": path},
        cwd=folder,  # LightRAG reads any .env that it finds
        stdout=subprocess.PIPE,
        **pipes,
    )


def start(url, files, *, parallel=1, version="1.5.4", **variables):
    variables |= {"DOCLING_ENDPOINT": url, "NO_PROXY": f"127.0.0.1,{TWO_ADAPTERS}"}
    return launch(version, [parallel, *files], Path(files[0]).parent, variables)


def results_of(client):
    output, _ = client.communicate(timeout=900)
    assert client.returncode == 0
    return json.loads(output.splitlines()[-1])


def parse(url, files, **options):
    """For each file, what LightRAG made of it, or its "error"."""
    return results_of(start(url, files, **options))


@contextmanager
def ir_builder(version, folder):
    """Yields a function that tells what LightRAG makes of a bundle, with no adapter between."""

    def build(bundle):
        process.stdin.write(base64.b64encode(bundle) + b"\n")
        process.stdin.flush()
        return json.loads(process.stdout.readline())

    with launch(version, [], folder, {}, stdin=subprocess.PIPE) as process:
        yield build


@contextmanager
def both_ir_builders(folder):
    """Like `ir_builder`, for all the versions at once. They must agree."""

    def index(bundle):
        older, newer = (build(bundle) for build in builders)
        assert older == newer
        return newer

    with ExitStack() as stack:
        builders = [stack.enter_context(ir_builder(version, folder)) for version in VERSIONS]
        yield index


def _build_each():
    from lightrag.parser.external.docling.ir_builder import DoclingIRBuilder

    for line in sys.stdin:
        with TemporaryDirectory() as folder:
            zipfile.ZipFile(io.BytesIO(base64.b64decode(line))).extractall(folder)
            document = DoclingIRBuilder().normalize_from_workdir(Path(folder), document_name="a")
            print(json.dumps(summary(document)), flush=True)


async def _parse_all(parallel, *files):
    from lightrag.parser.external.docling.client import DoclingRawClient
    from lightrag.parser.external.docling.ir_builder import DoclingIRBuilder

    parsers = asyncio.Semaphore(int(parallel))

    async def download(file, folder):
        async with parsers:
            began = time.time()
            try:
                await DoclingRawClient().download_into(folder, file)
            except Exception as error:
                return {"error": f"{type(error).__name__}: {error}"}
            return {"error": None, "began": began, "ended": time.time()}

    with TemporaryDirectory() as root:
        jobs = [(Path(file), Path(root, str(number))) for number, file in enumerate(files)]
        results = await asyncio.gather(*(download(*job) for job in jobs))
        for (file, folder), result in zip(jobs, results, strict=True):
            if not result["error"]:
                builder = DoclingIRBuilder()
                result |= summary(builder.normalize_from_workdir(folder, document_name=file.name))
    print(json.dumps(results))


def summary(document):
    """What LightRAG goes on to index. "pictures" has the colour of each near its corner."""
    sources = {asset.ref: asset.source for asset in document.assets}
    drawings = [drawing for block in document.blocks for drawing in block.drawings]
    tables = [table for block in document.blocks for table in block.tables]
    return {
        "headings": [block.heading for block in document.blocks],
        "text": "\n".join(block.content_template for block in document.blocks),
        "tables": [table.rows for table in tables],
        "table_headers": [table.table_header for table in tables],  # a list of rows, or None
        "pictures": [_colour(sources.get(drawing.asset_ref)) for drawing in drawings],
        "outline": [[*block.parent_headings, block.heading] for block in document.blocks],
        "indexed": "\n".join(map(_written_out, document.blocks)),
    }


def _colour(picture):
    from PIL import Image

    if picture is None:
        return None
    image = Image.open(picture if isinstance(picture, Path) else io.BytesIO(picture))
    return image.convert("RGB").getpixel((min(5, image.width - 1), min(5, image.height - 1)))


def _written_out(block):
    """Its text, with the words of each table, picture and equation in their place."""
    words = {each.placeholder_key: [each.latex] for each in block.equations}
    for picture in block.drawings:
        words[picture.placeholder_key] = ["<picture>", picture.caption, *picture.footnotes]
    for table in block.tables:
        rows = [f"[{'|'.join(row)}]" for row in table.rows or []]
        words[table.placeholder_key] = [table.html, *rows]  # its caption reaches no chunk
    return re.sub(
        r"\{\{[A-Z]+:(\w+)\}\}",
        lambda placeholder: " ".join(filter(None, words[placeholder[1]])),
        block.content_template,
    )


def _resolve(host, *arguments, real=socket.getaddrinfo, **options):
    hosts = ITS_ADDRESSES if host in {TWO_ADAPTERS, TWO_ADAPTERS.encode()} else [host]
    return [found for each in hosts for found in real(each, *arguments, **options)]


def import_quietly(version):
    import lightrag
    import lightrag.utils

    assert lightrag.__version__.lstrip("v") == version
    lightrag.utils.logger.setLevel(logging.ERROR)


def _main(version, *arguments):
    import_quietly(version)
    socket.getaddrinfo = _resolve
    if arguments:
        asyncio.run(_parse_all(*arguments))
    else:
        _build_each()


if __name__ == "__main__":
    _main(*sys.argv[1:])
