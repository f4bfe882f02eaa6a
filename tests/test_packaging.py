"""The package outside the checkout, on the locked dependencies and without the extra `local`."""

import os
import shutil
import subprocess
import sys

import pytest

from tests import ROOT
from tests.peers.adapter import Adapter
from tests.peers.docling import SMALL_BUNDLE
from trio_adapter import __version__

pytestmark = pytest.mark.packaging


def output(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_a_wheel_built_from_a_git_url_runs_on_the_lock(tmp_path, atlas, need):
    need(shutil.which("git"), "git")
    source, venv = tmp_path / "source", tmp_path / "venv"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "trio_adapter", source / "trio_adapter", ignore=ignore)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        output(*git, *arguments, cwd=source)

    pip = [sys.executable, "-m", "pip"]
    output(*pip, "wheel", "--no-deps", f"git+{source.as_uri()}", cwd=tmp_path)
    output(sys.executable, "-m", "venv", "--without-pip", venv, cwd=tmp_path)
    install = [*pip, "--python", venv / "bin/python", "install", "--no-compile"]
    output(*install, "--require-hashes", "-r", ROOT / "requirements.lock", cwd=tmp_path)
    # With no index, this fails if the lock no longer satisfies pyproject.toml.
    output(*install, "--no-index", *tmp_path.glob("*.whl"), cwd=tmp_path)

    command = venv / "bin/docling-lightrag-adapter"
    assert output(command, "--version", cwd=tmp_path).split()[-1] == __version__
    help_text = output(command, "--help", cwd=tmp_path)
    assert help_text == output(venv / "bin/python", "-m", "trio_adapter", "--help", cwd=tmp_path)
    assert all(name in help_text for name in ("serve", "doctor", "convert", "compose-env"))
    with Adapter(tmp_path, [command, "serve"], **atlas.settings) as adapter:
        assert adapter.convert() == SMALL_BUNDLE

    place = {"DOCLING_ADAPTER_SPOOL_ROOT": str(tmp_path / "spool"), "DOCLING_ADAPTER_PORT": "0"}
    bare = subprocess.run(
        [command, "serve"], env=os.environ | place, capture_output=True, text=True
    )
    assert (bare.returncode, bare.stderr.count("\n")) == (1, 1)
    assert "DOCLING_ADAPTER_UPSTREAM_ENDPOINT" in bare.stderr
    assert "extra 'local'" in bare.stderr
