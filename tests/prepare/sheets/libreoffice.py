"""The real LibreOffice, for the tests that are marked with its name."""

import os
import shutil
import subprocess

import pytest


def convert(folder, names, kind):
    """Writes each file beside its source. Docling would use a LibreOffice that is on the PATH."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/lib/libreoffice/program"])
    if not (program := shutil.which("soffice", path=path)):
        pytest.skip("needs LibreOffice")
    profile = f"-env:UserInstallation={folder.as_uri()}/profile"
    command = [program, profile, "--headless", "--convert-to", kind, *names]
    subprocess.run(command, cwd=folder, check=True, timeout=300)
