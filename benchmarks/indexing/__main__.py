"""`python -m benchmarks.indexing` prints two short Markdown tables, or with `--full` all."""

import argparse
import json
import os
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.indexing import long, planted, tables
from benchmarks.indexing.scores import score
from benchmarks.indexing.trials import KINDS, TRIALS
from tests.peers.adapter import Adapter, free_port
from tests.real.docling_serve import WITHOUT_PDF
from tests.real.programs import PEERS, running, wait_for_url

VERSIONS = ["1.5.4", "1.5.7"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without-docling-serve", action="store_true")
    parser.add_argument("--keep", type=Path, help="A new folder in which to leave all that is made")
    parser.add_argument("--full", action="store_true", help="A row for each type and setting")
    parser.add_argument("--only", choices=KINDS, help="One type")
    options = parser.parse_args()
    facts = {kind: planted.Facts() for kind in planted.MAKERS}
    files = {f"facts.{kind}": make(facts[kind]) for kind, make in planted.MAKERS.items()}
    files |= {f"long.{kind}": make() for kind, make in long.MAKERS.items()}
    trials = [trial.of_only(options.only) if options.only else trial for trial in TRIALS]
    trials = [trial for trial in trials if trial.kinds and (options.full or trial.name)]
    needs_docling_serve = any("docling-serve" in trial.docling for trial in trials)
    with ExitStack() as stack:
        root = (options.keep or Path(stack.enter_context(TemporaryDirectory()))).resolve()
        root.mkdir(exist_ok=True)
        urls = stack.enter_context(
            doclings(root, needs_docling_serve and not options.without_docling_serve)
        )
        trials = [trial for trial in trials if trial.docling in urls]
        stores = {version: run(version, root, trials, urls, files) for version in VERSIONS}
        scores = {
            (trial, kind): {v: score(stores[v][n], kind, facts.get(kind)) for v in VERSIONS}
            for kind in KINDS
            for n, trial in enumerate(trials)
            if kind in trial.kinds
        }
    print(tables.in_full(scores) if options.full else tables.in_short(scores))


@contextmanager
def doclings(root, with_docling_serve):
    """Yields the `DOCLING_ENDPOINT` for each name in the trials."""
    with ExitStack() as stack:
        urls = {"none": "", "adapter, local": stack.enter_context(Adapter(root)).url}
        if with_docling_serve:
            # It has no API key, because LightRAG could not send one.
            port = free_port()
            url = urls["docling-serve"] = f"http://127.0.0.1:{port}"
            command = [PEERS / "docling-serve/bin/python", "-c", WITHOUT_PDF, "run"]
            command += ["--host", "127.0.0.1", "--port", port]
            offline = {"HF_HUB_OFFLINE": "1", "DOCLING_SERVE_LOAD_MODELS_AT_BOOT": "false"}
            offline |= {"ORT_DISABLE_TELEMETRY": "1"}
            stack.enter_context(running(command, root / "docling-serve.log", **offline))
            wait_for_url(f"{url}/ready")
            adapter = Adapter(
                root,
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


if __name__ == "__main__":
    main()
