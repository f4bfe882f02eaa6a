"""A base image made on the spot, for machines that cannot pull one."""

import ssl
import subprocess
from pathlib import Path

from tests import ROOT

BASE = "localhost/base"


def make_base(buildah):
    """Commits Debian with Python as `BASE`. `buildah` runs that command and returns its output."""
    archive = ROOT / "build/base.tar"
    if not archive.exists():
        archive.parent.mkdir(exist_ok=True)
        unfinished = archive.with_name("base-unfinished.tar")
        packages = "--include=python3,python3-venv,ca-certificates"
        subprocess.run(
            ["mmdebstrap", "--variant=minbase", packages, "bookworm", unfinished], check=True
        )
        unfinished.rename(archive)
    base = buildah("from", "scratch")
    buildah("add", base, archive, "/")
    # pip must trust whatever this machine trusts to reach its package index.
    buildah("copy", base, Path(ssl.get_default_verify_paths().cafile).resolve(), "/etc/host-ca.crt")
    buildah("config", "--env", "PIP_CERT=/etc/host-ca.crt", base)
    buildah("commit", "--rm", base, BASE)
