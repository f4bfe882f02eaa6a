"""The package as others get it: from a git URL, or as a wheel."""

import shutil
import subprocess
import sys

from tests import ROOT

PIP = [sys.executable, "-m", "pip"]


def output(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def git_url_of_a_copy(folder):
    """A copy has the changes that are not committed yet."""
    source = folder / "source"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "trio_adapter", source / "trio_adapter", ignore=ignore)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        output(*git, *arguments, cwd=source)
    return f"git+{source.as_uri()}"


def wheel_of(url, folder):
    output(*PIP, "wheel", "--no-deps", url, cwd=folder)
    [wheel] = folder.glob("*.whl")
    return wheel
