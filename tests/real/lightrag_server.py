"""A real LightRAG whose `.env` is what `lightrag-env` prints, and a scripted language model."""

import json
import time
from contextlib import contextmanager

import httpx
from dotenv import dotenv_values

from tests.peers.adapter import eventually, free_port, run
from tests.peers.docling import Loopback
from tests.real import language_model
from tests.real.programs import PEERS, running, wait_for_url

ENCODINGS = PEERS / "tiktoken/llama_index/core/_static/tiktoken_cache"


class LightRag(httpx.Client):
    def __init__(self, folder):
        given = dotenv_values(folder / ".env")
        url, key = f"http://{given['HOST']}:{given['PORT']}", given["LIGHTRAG_API_KEY"]
        super().__init__(base_url=url, headers={"X-API-Key": key}, trust_env=False, timeout=60)
        self._storage = folder / "rag_storage"

    def index(self, files):
        for file in files.items():
            self.post("/documents/upload", files={"file": file}).raise_for_status()
        eventually(lambda: self._is_idle() and self.documents().keys() >= files.keys(), 300)

    def delete_document(self, name, with_file=True):
        order = {"doc_ids": [self.documents()[name]["id"]], "delete_file": with_file}
        answer = self.request("DELETE", "/documents/delete_document", json=order)
        assert answer.json()["status"] == "deletion_started"
        eventually(self._is_idle)

    def documents(self):
        listed = self.post("/documents/paginated", json={"page_size": 200}).json()["documents"]
        return {row["file_path"]: row for row in listed}

    def states(self):
        return {name: row["status"].lower() for name, row in self.documents().items()}

    def chunks(self):
        stored = json.loads((self._storage / "kv_store_text_chunks.json").read_text())
        return "\n".join(chunk["content"] for chunk in stored.values())

    def _is_idle(self):
        time.sleep(0.3)
        has_ended = set(self.states().values()) <= {"processed", "failed"}
        return has_ended and not self.get("/documents/pipeline_status").json()["busy"]


@contextmanager
def serving_lightrag(version, folder, adapter):
    """A second call on the same folder is a restart, with the same key and documents."""
    with Loopback(language_model.respond) as model:
        _add_to_env_file(folder / ".env", adapter, model)
        command = [PEERS / f"lightrag-{version}/bin/lightrag-server"]
        variables = {"NO_PROXY": "127.0.0.1", "TIKTOKEN_CACHE_DIR": ENCODINGS}
        with running(command, folder / f"{version}.log", **variables), LightRag(folder) as lightrag:
            wait_for_url(f"{lightrag.base_url}/health")
            yield lightrag


def _add_to_env_file(file, adapter, model):
    chosen = {"PORT": free_port(), "EMBEDDING_DIM": language_model.DIMENSIONS}
    for role in ("LLM", "EMBEDDING"):
        chosen |= {
            f"{role}_BINDING": "openai",
            f"{role}_BINDING_HOST": f"{model.url}/v1",
            f"{role}_BINDING_API_KEY": "unused",
            f"{role}_MODEL": "scripted",
        }
    settings = adapter.settings | {"adapter_port": adapter.port}
    file.parent.mkdir(exist_ok=True)
    with file.open("a") as added:
        added.write("\n".join(f"{name}={value}" for name, value in chosen.items()))
        added.write(run("lightrag-env", "--env-file", file, **settings).stdout)
