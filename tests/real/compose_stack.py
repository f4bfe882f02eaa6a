"""A copy of the project, brought up with its compose.yml.

LightRAG and docling-serve are the real programs. Their makers' images are stood in for by the base
image with this machine's virtual environments mounted in it.
"""

import json
import re
import shutil
import sys
from pathlib import Path

import httpx

from tests import ROOT
from tests.peers.adapter import TOKEN, run
from tests.real import docling_serve, language_model
from tests.real.programs import PEERS, wait_for_url

ADAPTER = "docling-lightrag-adapter"
LIGHTRAG_KEY = "key-for-lightrag"
PROJECT_FILES = ["compose.yml", "Dockerfile", ".dockerignore", "requirements.lock"]
READ_CHUNKS = "print(open('/app/data/rag_storage/kv_store_text_chunks.json').read())"

# A small document converts in a moment, so a batch would be over before a test had disturbed it.
# While the file `slow` exists, each takes as long as a PDF might, and later ones ever longer, so
# that the batch lasts on a busy machine too. While the file `hold` exists, none ends.
PACE = """
import os, re, time
from docling.document_converter import DocumentConverter
convert = DocumentConverter._execute_pipeline
def convert_slowly(converter, document, *arguments, **options):
    number = int(re.search(r"\\d+|$", document.file.name)[0] or 0)
    end = time.monotonic() + 1 + (number / 12) ** 3
    while os.path.exists("/pace/hold") or (os.path.exists("/pace/slow") and time.monotonic() < end):
        time.sleep(0.1)
    return convert(converter, document, *arguments, **options)
DocumentConverter._execute_pipeline = convert_slowly
"""
MODEL = """
from http.server import ThreadingHTTPServer
from tests.peers.docling import Handler
from tests.real.language_model import respond
server = ThreadingHTTPServer(("0.0.0.0", 8080), Handler)
server.respond = respond
server.serve_forever()
"""


def copy_project(folder):
    folder.mkdir(exist_ok=True)
    for name in PROJECT_FILES:
        shutil.copy(ROOT / name, folder)
    source = folder / "trio_adapter"
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(ROOT / "trio_adapter", source, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


def _stand_in(environment, *arguments, mounts=(), **variables):
    """A service that runs the Python of a virtual environment, with this machine's libraries."""
    home = re.search(r"^home = (.+)", (environment / "pyvenv.cfg").read_text(), re.M)[1]
    environment = environment.resolve()
    folders = {Path("/usr"), Path(home).parent, Path(home).resolve().parent, environment, *mounts}
    return {
        "entrypoint": [f"{environment}/bin/python", *arguments],
        "environment": {"PATH": f"{environment}/bin:/usr/bin", **variables},
        "volumes": [f"{folder}:{folder}:ro" for folder in sorted(folders)],
    }


class Stack:
    def __init__(self, engine, folder):
        self.engine, self.folder = engine, folder
        self.slow, self.hold = folder / "pace/slow", folder / "pace/hold"
        self.slow.parent.mkdir()

    def configure(self, lightrag_version):
        """Fills in .env as an operator would, and lays the stand-ins over compose.yml."""
        chosen = {
            "COMPOSE_PROJECT_NAME": "adapter-test",
            "DOCLING_API_TOKEN": TOKEN,
            "LIGHTRAG_API_KEY": LIGHTRAG_KEY,
            "LIGHTRAG_PORT": 0,
            "LIGHTRAG_IMAGE": self.engine.base_image,
            "DOCLING_SERVE_IMAGE": self.engine.base_image,
            "EMBEDDING_DIM": language_model.DIMENSIONS,
        }
        for role in ("LLM", "EMBEDDING"):
            chosen[f"{role}_BINDING_HOST"] = "http://model:8080/v1"
            chosen[f"{role}_BINDING_API_KEY"] = "unused"
        file = self.folder / ".env"
        lines = "".join(f"{name}={value}\n" for name, value in chosen.items())
        file.write_text((ROOT / ".env.example").read_text() + lines)
        file.write_text(file.read_text() + run("compose-env", "--env-file", file).stdout)

        encodings = (PEERS / "tiktoken/llama_index/core/_static/tiktoken_cache").resolve()
        lightrag = _stand_in(
            PEERS / f"lightrag-{lightrag_version}",
            *["-m", "lightrag.api.lightrag_server"],
            mounts=[encodings],
            TIKTOKEN_CACHE_DIR=str(encodings),
        )
        docling = _stand_in(
            PEERS / "docling-serve",
            *["-c", PACE + docling_serve.WITHOUT_PDF, "run"],
            HF_HUB_OFFLINE="1",
            DOCLING_SERVE_LOAD_MODELS_AT_BOOT="false",
        )
        docling["volumes"].append(f"{self.slow.parent}:/pace:ro")
        code = [ROOT / "tests", ROOT / "trio_adapter"]
        model = _stand_in(Path(sys.prefix), "-c", MODEL, mounts=code, PYTHONPATH=str(ROOT))
        services = {
            ADAPTER: {"build": {"args": {"BASE_IMAGE": self.engine.base_image}}},
            "load": {"build": {"args": {"BASE_IMAGE": self.engine.base_image}}},
            "lightrag": lightrag | {"working_dir": "/tmp"},
            "docling-serve": docling,
            "model": model | {"image": self.engine.base_image, "stop_signal": "SIGKILL"},
        }
        if self.engine.command == "podman":  # version 4.3 does not know `host-gateway`
            services[ADAPTER]["extra_hosts"] = services["lightrag"]["extra_hosts"] = "RESET"
        override = json.dumps({"services": services}, indent=1).replace('"RESET"', "!reset []")
        (self.folder / "compose.override.yml").write_text(override)

    def compose(self, *arguments):
        return self.engine.output(*self.engine.compose, *arguments, cwd=self.folder)

    def upgrade(self, **variables):
        """The command that the docs give, with the Compose that was found on its PATH."""
        path = self.engine.environment["PATH"] + f":{Path(self.engine.compose[0]).parent}"
        settings = {"PATH": path, "ENGINE": self.engine.command} | variables
        assignments = [f"{name}={value}" for name, value in settings.items()]
        return ["env", *assignments, ROOT / "scripts/upgrade.sh"]

    def containers(self, service):
        """Stopped ones and those from `run` too."""
        return self.compose("ps", "--all", "--quiet", service).split()

    def inspect(self, service):
        [container] = self.containers(service)
        return json.loads(self.engine("inspect", container))[0]

    def log(self, service):
        return self.compose("logs", "--no-log-prefix", service)

    def python_in(self, service, code):
        [container] = self.containers(service)
        return self.engine("exec", container, "python", "-c", code)

    def chunks(self):
        stored = json.loads(self.python_in("lightrag", READ_CHUNKS))
        return "\n".join(chunk["content"] for chunk in stored.values())

    def lightrag(self):
        url = f"http://{self.compose('port', 'lightrag', '9621')}"
        wait_for_url(f"{url}/health")
        headers = {"X-API-Key": LIGHTRAG_KEY}
        return httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=120)
