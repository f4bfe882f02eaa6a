"""`python -m benchmarks.indexing [--without-docling-serve]` prints a Markdown table."""

import argparse
import json
import os
import subprocess
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.indexing import long, planted
from benchmarks.indexing.scores import score
from tests.peers.adapter import Adapter, free_port
from tests.real.docling_serve import LAUNCHER
from tests.real.programs import PEERS, running, wait_for_url

VERSIONS = ["1.5.4", "1.5.7"]
KINDS = list(planted.MAKERS | long.MAKERS)
OFFICE_AND_WEB = ["docx", "pptx", "xlsx", "md", "html"]


class Trial(NamedTuple):
    docling: str
    parser: str
    kinds: list


TRIALS = [
    Trial("none", "", KINDS),
    Trial("none", "*:legacy-R", ["docx", "pdf", "txt"]),
    Trial("none", "*:native-P", ["docx", "md"]),
    Trial("adapter, local", "*:docling", [*OFFICE_AND_WEB, "pdf", "scan.pdf"]),
    Trial("adapter, local", "*:docling-R", ["docx", "pdf"]),
    # -P has larger chunks. This shows how much of its gain is owed to their size alone.
    Trial("adapter, local", "*:docling-F(chunk_ts=2000)", ["docx"]),
    Trial("adapter, local", "*:docling-P", [*OFFICE_AND_WEB, "pdf"]),
    # The tests' docling-serve has no models, so it reads no PDF.
    Trial("docling-serve", "*:docling-P", OFFICE_AND_WEB),
    Trial("adapter, docling-serve", "*:docling-P", OFFICE_AND_WEB),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without-docling-serve", action="store_true")
    parser.add_argument("--keep", type=Path, help="A new folder in which to leave all that is made")
    options = parser.parse_args()
    facts = {kind: planted.Facts() for kind in planted.MAKERS}
    files = {f"facts.{kind}": make(facts[kind]) for kind, make in planted.MAKERS.items()}
    files |= {f"long.{kind}": make() for kind, make in long.MAKERS.items()}
    with ExitStack() as stack:
        root = (options.keep or Path(stack.enter_context(TemporaryDirectory()))).resolve()
        root.mkdir(exist_ok=True)
        urls = stack.enter_context(doclings(root, not options.without_docling_serve))
        trials = [trial for trial in TRIALS if trial.docling in urls]
        stores = {version: run(version, root, trials, urls, files) for version in VERSIONS}
        print_table(trials, stores, facts)


@contextmanager
def doclings(root, with_docling_serve):
    """Yields the `DOCLING_ENDPOINT` for each name in the trials."""
    with ExitStack() as stack:
        urls = {"none": "", "adapter, local": stack.enter_context(Adapter(root, patient=True)).url}
        if with_docling_serve:
            # It has no API key, because LightRAG could not send one.
            port = free_port()
            url = urls["docling-serve"] = f"http://127.0.0.1:{port}"
            command = [PEERS / "docling-serve/bin/python", "-c", LAUNCHER, "run"]
            command += ["--host", "127.0.0.1", "--port", port]
            offline = {"HF_HUB_OFFLINE": "1", "DOCLING_SERVE_LOAD_MODELS_AT_BOOT": "false"}
            stack.enter_context(running(command, root / "docling-serve.log", **offline))
            wait_for_url(f"{url}/ready")
            adapter = Adapter(
                root,
                patient=True,
                adapter_upstream_kind="docling-serve",
                adapter_upstream_endpoint=url,
                adapter_spool_root=root / "second-spool",
            )
            urls["adapter, docling-serve"] = stack.enter_context(adapter).url
        yield urls


def run(version, root, trials, urls, files):
    """Returns the folder in which LightRAG stored each trial."""
    variables = {}
    for number, trial in enumerate(trials):
        store = root / version / f"trial{number}"
        inputs = store / "inputs" / store.name
        inputs.mkdir(parents=True)
        for name, content in files.items():
            if name.partition(".")[2] in trial.kinds:
                (inputs / name).write_bytes(content)
        variables[str(store)] = {
            "DOCLING_ENDPOINT": urls[trial.docling],
            "LIGHTRAG_PARSER": trial.parser,
        }
    program = Path(__file__).with_name("in_lightrag.py")
    environment = {
        "PATH": os.environ["PATH"],
        "DOCLING_POLL_INTERVAL_SECONDS": "1",
        "TIKTOKEN_CACHE_DIR": PEERS / "tiktoken/llama_index/core/_static/tiktoken_cache",
    }
    ended = subprocess.run(
        [PEERS / f"lightrag-{version}/bin/python", "-P", program],
        input=json.dumps(variables),
        env=environment,
        cwd=root,
        capture_output=True,
        text=True,
    )
    if ended.returncode:
        raise SystemExit(ended.stderr[-4000:])
    return [Path(store) for store in variables]


def print_table(trials, stores, facts):
    print(
        "| Type | Docling | `LIGHTRAG_PARSER` | LightRAG | Facts | Not indexed | With heading"
        " | Whole | With header | Tokens in chunks |\n" + "|---" * 10 + "|"
    )
    for kind in KINDS:
        for number, trial in enumerate(trials):
            if kind not in trial.kinds:
                continue
            versions_by_score = defaultdict(list)
            for version in VERSIONS:
                found = score(stores[version][number], kind, facts.get(kind))
                versions_by_score[found].append(version)
            parser = f"`{trial.parser}`" if trial.parser else "unset"
            for found, versions in versions_by_score.items():
                which = "both" if versions == VERSIONS else versions[0]
                print(f"| {' | '.join([kind, trial.docling, parser, which, *found])} |")


if __name__ == "__main__":
    main()
