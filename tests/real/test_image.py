"""Builds the Dockerfile with buildah, over a Debian base made on the spot, and runs the result."""

import json
import os
import subprocess
from pathlib import Path

import psutil
import pytest

from tests import ROOT, documents
from tests.peers import lightrag
from tests.peers.adapter import TOKEN, Adapter
from tests.peers.docling import real_docling
from tests.real.images import BASE, make_base
from tests.service.test_lightrag import check_content

pytestmark = [pytest.mark.image, pytest.mark.timeout(1200)]


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    store = tmp_path_factory.mktemp("buildah")
    options = ["--root", store / "root", "--runroot", store / "run", "--storage-driver", "vfs"]

    def buildah(*arguments):
        environment = os.environ | {"BUILDAH_ISOLATION": "chroot", "BUILDAH_FORMAT": "docker"}
        command = ["buildah", *options, *arguments]
        return subprocess.check_output(command, env=environment, text=True).strip()

    yield buildah
    buildah("rm", "--all")
    buildah("rmi", "--all")


@pytest.fixture(scope="module")
def container(buildah):
    make_base(buildah)
    buildah("bud", "--pull-never", "--build-arg", f"BASE_IMAGE={BASE}", "-t", "adapter", ROOT)
    return buildah("from", "--pull-never", "localhost/adapter")


@pytest.fixture(scope="module")
def config(buildah, container):
    return json.loads(buildah("inspect", "--type", "image", "adapter"))["Docker"]["config"]


def test_what_the_image_holds(buildah, container, config):
    assert (config["User"], list(config["ExposedPorts"])) == ("10001:10001", ["8000/tcp"])
    endpoint = "http://docling-gpu:8000/internal/lightrag/bundle"
    assert f"DOCLING_ADAPTER_UPSTREAM_ENDPOINT={endpoint}" in config["Env"]
    probe = "import os, importlib.util as u; print(os.getuid(), u.find_spec('docling'))"
    assert buildah("run", container, "python", "-c", probe) == "10001 None"


# buildah's chroot isolation has neither a read-only root nor a PID namespace, so this adds them.
CONFINE = """
set -e; root=$1; user=$2; shift 2
mount --bind "$root" "$root"
mount -o remount,bind,ro "$root"
mount -t tmpfs -o size=512m,mode=1777 tmpfs "$root/tmp"
mount --bind /dev "$root/dev"
exec chroot --userspec="$user" "$root" /usr/bin/env "$@"
"""


def test_as_pid_1_on_a_read_only_root_it_serves_lightrag_and_exits_cleanly(
    buildah, container, config, atlas, tmp_path
):
    atlas.convert = real_docling
    command = [
        *["unshare", "--mount", "--pid", "--kill-child", "sh", "-c", CONFINE, "sh"],
        *[buildah("mount", container), config["User"], "-i", *config["Env"]],
        *[f"DOCLING_ADAPTER_UPSTREAM_ENDPOINT={atlas.url}", f"DOCLING_API_TOKEN={TOKEN}"],
        *config["Entrypoint"],
        *config["Cmd"],
    ]
    with Adapter(tmp_path, command) as adapter:
        try:
            [server] = psutil.Process(adapter.process.pid).children()
            assert "listening on http://0.0.0.0:8000" in adapter.log
            assert f"NSpid:\t{server.pid}\t1\n" in Path(f"/proc/{server.pid}/status").read_text()
            [result] = lightrag.parse(adapter.url, [documents.write(tmp_path / "a.docx")])
            check_content(result, ".docx")
            health_check = ["run", container, *config["Healthcheck"]["Test"][1:]]
            buildah(*health_check)

            adapter.ready(documents.make_docx(), "left.docx")
            server.terminate()
            assert adapter.process.wait(8) == 0
            with pytest.raises(subprocess.CalledProcessError):
                buildah(*health_check)
        finally:
            adapter.process.kill()  # unshare ignores SIGTERM
