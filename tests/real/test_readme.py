"""The README's own lines, from a fresh clone to LightRAG's answer.

Three things are replaced: the ports, the installations and the language model.
"""

import json
import os
import re
import shlex
import sys
from pathlib import Path

import httpx
import psutil
import pytest

from tests import ROOT
from tests.peers.adapter import eventually, free_port
from tests.peers.docling import Loopback
from tests.real import language_model
from tests.real.programs import PEERS, running, wait_for_url

pytestmark = [pytest.mark.stack, pytest.mark.timeout(600)]

INSTALLATION = r"python3 -m venv venv && venv/bin/pip install 'lightrag-hku\[api\]==([\d.]+)'"


def recipe(heading):
    """The lines for each terminal."""
    readme = (ROOT / "README.md").read_text()
    section = readme.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    lines = re.search(r"```sh\n(.+?)```", section, re.DOTALL)[1]
    return lines.split("\n\n")


def respond(request):
    """The model repeats the sample's sentence, which it can only have from LightRAG's prompt."""
    if request.path.endswith("/embeddings"):
        return language_model.respond(request)
    prompt = request.read_body().decode()
    if "high_level_keywords" in prompt:
        text = json.dumps({"high_level_keywords": ["ferry"], "low_level_keywords": ["Kittiwake"]})
    elif "<|COMPLETE|>" in prompt:
        text = "entity<|#|>Kittiwake<|#|>artifact<|#|>A ferry.\n<|COMPLETE|>"
    else:
        text = " ".join(re.findall(r"The ferry \w+ left at \w+\.", prompt)) or "Nothing found."
    choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": text}}
    return request.answer(200, json.dumps({"choices": [choice]}).encode())


@pytest.fixture
def clone(tmp_path):
    """What make needs of a clone, with this environment as the `.venv` that it has installed."""
    for name in ("Makefile", "pyproject.toml"):
        (tmp_path / name).symlink_to(ROOT / name)
    venv = tmp_path / ".venv"
    venv.mkdir()
    for name in ("bin", "lib", "pyvenv.cfg"):
        (venv / name).symlink_to(Path(sys.prefix, name))
    for stamp in (".created", ".local"):
        (venv / stamp).touch()
    return tmp_path


@pytest.mark.parametrize("version", ["as in the README", "1.5.4"])
def test_the_recipe_ends_in_an_answer_from_the_sample(clone, version):
    ports = {"8000": str(free_port()), "9621": str(free_port())}

    def installed(found):
        environment = PEERS / f"lightrag-{version if version[0].isdigit() else found[1]}"
        return f"ln -s {shlex.quote(str(environment))} venv"

    def terminal(name, lines):
        lines = re.sub("|".join(ports), lambda found: ports[found[0]], lines)
        lines = re.sub(INSTALLATION, installed, lines)
        return running(
            ["sh", "-ec", lines],
            clone / f"{name}.log",
            MAKEFLAGS="",
            PATH=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            NO_PROXY="127.0.0.1",
            no_proxy="127.0.0.1",
            TMPDIR=clone,
            DOCLING_ADAPTER_PORT=ports["8000"],
            PORT=ports["9621"],
            LLM_BINDING_HOST=f"{model.url}/v1",
            EMBEDDING_BINDING_HOST=f"{model.url}/v1",
            EMBEDDING_DIM=language_model.DIMENSIONS,
            TIKTOKEN_CACHE_DIR=PEERS / "tiktoken/llama_index/core/_static/tiktoken_cache",
        )

    serve, start_lightrag, ask = recipe("Ask LightRAG a question")
    assert re.search(INSTALLATION, start_lightrag)
    if version == "1.5.4":  # the other way to start the adapter is tried with the other LightRAG
        serve = re.search("# or: (.+)", serve)[1]
    with (
        Loopback(respond) as model,
        terminal("adapter", serve) as adapter,
        terminal("lightrag", start_lightrag),
    ):
        for port in ports.values():
            wait_for_url(f"http://127.0.0.1:{port}/health")
        with terminal("user", ask) as user:
            eventually(lambda: user.poll() is not None, seconds=300)
        shown = (clone / "user.log").read_text()
        assert user.returncode == 0, shown
        assert '"response":"The ferry Kittiwake left at dawn.' in shown

        # LightRAG can read Markdown by itself, so the answer alone does not show the way it came.
        metrics = httpx.get(f"http://127.0.0.1:{ports['8000']}/metrics", trust_env=False).text
        assert 'outcomes_total{cause="delivered"} 1.0' in metrics
        commands = [each.cmdline() for each in psutil.Process(adapter.pid).children(recursive=True)]
        assert ["serve", "--patient"] in [command[-2:] for command in commands]
