"""What LightRAG makes of a file with no Docling at all: the least that the adapter must give."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.peers import lightrag


def parse(files, engine, *, version="1.5.4"):
    """For each file, what `lightrag.parse` would tell, or its "error". All in one process.

    The engine `native` reads DOCX and Markdown. `legacy` reads any file, and gives bare text.
    """
    files = [Path(file).resolve() for file in files]
    offline = {"NATIVE_MD_IMAGE_DOWNLOAD_ENABLED": "false"}
    process = lightrag.launch(version, [engine, *files], files[0].parent, offline, __name__)
    return lightrag.results_of(process)


def _native(file):
    from lightrag.parser.docx.parser import NativeDocxParser
    from lightrag.parser.markdown.parser import NativeMarkdownParser

    parser = {".docx": NativeDocxParser, ".md": NativeMarkdownParser}[file.suffix]()
    with TemporaryDirectory() as root:
        parsed = Path(root, "a.parsed")
        assets = parsed / "a.blocks.assets"
        assets.mkdir(parents=True)
        blocks, _, metadata = parser.extract(
            file, parsed_dir=parsed, asset_dir=assets, base_name="a"
        )
        document = parser.build_ir(
            blocks, document_name=file.name, asset_dir_name=assets.name, metadata=metadata
        )
        for asset in document.assets:
            asset.source = asset.source or assets / asset.suggested_name
        return lightrag.summary(document)


def _legacy(file):
    from lightrag.parser.legacy.extractors import extract_text

    text = extract_text(file.read_bytes(), file.suffix)
    if not text.strip():  # LightRAG's LegacyParser fails the document then
        raise ValueError("no text")
    nothing = {key: [] for key in ("headings", "outline", "tables", "table_headers", "pictures")}
    return nothing | {"text": text, "indexed": text}


def _main(version, engine, *files):
    lightrag.import_quietly(version)
    read = {"native": _native, "legacy": _legacy}[engine]
    results = []
    for file in files:
        try:
            results.append({"error": None} | read(Path(file)))
        except Exception as error:
            results.append({"error": f"{type(error).__name__}: {error}"})
    print(json.dumps(results))


if __name__ == "__main__":
    _main(*sys.argv[1:])
