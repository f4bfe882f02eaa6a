"""LightRAG's own Docling client and IR builder. They use asyncio, so they get a process."""

import asyncio
import io
import json
import logging
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests import ROOT


def start(url, files, *, parallel=1, version="1.5.4", **variables):
    environment = os.environ | variables | {"DOCLING_ENDPOINT": url, "NO_PROXY": "127.0.0.1"}
    environment["PYTHONPATH"] = os.pathsep.join([f"{sys.prefix}/lightrag-{version}", str(ROOT)])
    return subprocess.Popen(
        [sys.executable, "-m", __name__, version, str(parallel), *map(str, files)],
        env=environment,
        cwd=Path(files[0]).parent,  # LightRAG reads any .env that it finds
        stdout=subprocess.PIPE,
    )


def results_of(client):
    output, _ = client.communicate(timeout=900)
    assert client.returncode == 0
    return json.loads(output.splitlines()[-1])


def parse(url, files, **options):
    """For each file, what LightRAG made of it, or its "error"."""
    return results_of(start(url, files, **options))


async def _parse_all(version, parallel, *files):
    import lightrag
    from lightrag.parser.external.docling.client import DoclingRawClient
    from lightrag.parser.external.docling.ir_builder import DoclingIRBuilder

    assert lightrag.__version__.lstrip("v") == version
    logging.getLogger("lightrag").setLevel(logging.ERROR)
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
                result |= _summary(builder.normalize_from_workdir(folder, document_name=file.name))
    print(json.dumps(results))


def _summary(document):
    from PIL import Image

    sources = {asset.ref: asset.source for asset in document.assets}
    pictures = [sources[d.asset_ref] for block in document.blocks for d in block.drawings]
    images = [Image.open(p if isinstance(p, Path) else io.BytesIO(p)) for p in pictures]
    return {
        "headings": [block.heading for block in document.blocks],
        "text": "\n".join(block.content_template for block in document.blocks),
        "tables": [table.rows for block in document.blocks for table in block.tables],
        "pictures": [image.convert("RGB").getpixel((5, 5)) for image in images],
    }


if __name__ == "__main__":
    asyncio.run(_parse_all(*sys.argv[1:]))
