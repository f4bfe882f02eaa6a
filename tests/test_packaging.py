"""The package outside the checkout, on the locked dependencies and without the extra `local`."""

import os
import shutil
import subprocess
import sys

import pytest

from tests import ROOT
from tests.peers.adapter import Adapter, free_port
from tests.peers.docling import SMALL_BUNDLE
from tests.real.installing import PIP, git_url_of_a_copy, output, wheel_of
from trio_adapter import __version__

pytestmark = pytest.mark.packaging


def test_a_wheel_built_from_a_git_url_runs_on_the_lock(tmp_path, atlas, need):
    need(shutil.which("git"), "git")
    venv = tmp_path / "venv"
    wheel = wheel_of(git_url_of_a_copy(tmp_path), tmp_path)
    output(sys.executable, "-m", "venv", "--without-pip", venv, cwd=tmp_path)
    install = [*PIP, "--python", venv / "bin/python", "install", "--no-compile"]
    output(*install, "--require-hashes", "-r", ROOT / "requirements.lock", cwd=tmp_path)
    # With no index, this fails if the lock no longer satisfies pyproject.toml.
    output(*install, "--no-index", wheel, cwd=tmp_path)

    command = venv / "bin/docling-lightrag-adapter"
    assert output(command, "--version", cwd=tmp_path).split()[-1] == __version__
    help_text = output(command, "--help", cwd=tmp_path)
    assert help_text == output(venv / "bin/python", "-m", "trio_adapter", "--help", cwd=tmp_path)
    for name in ("serve", "lightrag-env", "load", "doctor", "convert", "compose-env"):
        assert name in help_text
    assert "LIGHTRAG_API_KEY=" in output(command, "lightrag-env", cwd=tmp_path)
    nowhere = f"127.0.0.1:{free_port()}"
    load = subprocess.run([command, "load", wheel, "--url", nowhere], capture_output=True)
    assert load.stderr.startswith(b"Error: No answer from LightRAG")
    with Adapter(tmp_path, [command, "serve"], **atlas.settings) as adapter:
        assert adapter.convert() == SMALL_BUNDLE

    place = {"DOCLING_ADAPTER_SPOOL_ROOT": str(tmp_path / "spool"), "DOCLING_ADAPTER_PORT": "0"}
    bare = subprocess.run(
        [command, "serve"], env=os.environ | place, capture_output=True, text=True
    )
    assert (bare.returncode, bare.stderr.count("\n")) == (1, 1)
    assert "DOCLING_ADAPTER_UPSTREAM_ENDPOINT" in bare.stderr
    assert "extra 'local'" in bare.stderr
