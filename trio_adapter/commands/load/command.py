"""Wires `load` together."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import httpx

from trio_adapter.causes.errors import SetupError
from trio_adapter.commands.lightrag_env import Key
from trio_adapter.commands.load import report
from trio_adapter.commands.load.adapter import Adapter
from trio_adapter.commands.load.files import list_files
from trio_adapter.commands.load.lightrag import LightRag
from trio_adapter.commands.load.loader import Loader
from trio_adapter.commands.load.progress import Progress
from trio_adapter.commands.load.records import Records, file_for
from trio_adapter.commands.load.verdicts import Verdict, verdict_on, verdict_on_folder
from trio_adapter.commands.urls import adapter_url, url_in
from trio_adapter.settings import fits_a_header

LIGHTRAG_TIMEOUT = httpx.Timeout(120, connect=10)  # its event loop can stall while it indexes
ADAPTER_TIMEOUT = httpx.Timeout(10)


def run(
    arguments: Sequence[Path],
    url: str,
    adapter_at: str | None,
    env_file: Path | None,
    may_replace: bool,
    as_json: bool,
) -> bool:
    """True if every file is indexed."""
    files, bad_folders = list_files(arguments)
    progress = Progress()
    with (
        _client(url_in("--url", url), LIGHTRAG_TIMEOUT) as to_lightrag,
        _client(adapter_url("--adapter", adapter_at, env_file), ADAPTER_TIMEOUT) as to_adapter,
    ):
        to_lightrag.headers.update(_credential(env_file))
        lightrag, adapter = LightRag(to_lightrag, progress.say), Adapter(to_adapter, progress.say)
        lightrag.check()
        adapter.check()
        with closing(Records(file_for(to_lightrag.base_url), progress.say)) as records:
            catalog = Loader(files, lightrag, adapter, records, progress, may_replace).run()

            def verdicts() -> Iterator[Verdict]:
                yield from map(verdict_on_folder, bad_folders)
                for file in files:
                    yield verdict_on(file, records.get(file.name), catalog)

            show = report.print_json if as_json else report.print_table
            show(verdicts())
            return all(verdict.is_indexed for verdict in verdicts())


def _client(url: httpx.URL, timeout: httpx.Timeout) -> httpx.Client:
    """A proxy that the environment names gets neither the key nor the documents."""
    return httpx.Client(base_url=url, timeout=timeout, trust_env=False)


def _credential(env_file: Path | None) -> dict[str, str]:
    key = Key.load(env_file).lightrag_api_key
    if key is None:
        return {}
    if not fits_a_header(key.get_secret_value()):
        raise SetupError("LIGHTRAG_API_KEY: the key must be one line of ASCII")
    return {"X-API-Key": key.get_secret_value()}
