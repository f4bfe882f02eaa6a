"""A user in a folder, who runs `load` in this process to spare its start-up."""

import json
from pathlib import Path

from click.testing import CliRunner

from trio_adapter.cli import main


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


class User:
    def __init__(self, folder, monkeypatch, url, adapter_url, key):
        self.cache = folder / "cache"
        self.options = ["--url", url, "--adapter", adapter_url]
        (folder / "documents").mkdir()
        monkeypatch.chdir(folder / "documents")
        monkeypatch.setenv("XDG_CACHE_HOME", str(self.cache))
        monkeypatch.setenv("LIGHTRAG_API_KEY", key)
        monkeypatch.setattr("trio_adapter.signals.interrupt_once", lambda: None)

    def run(self, *arguments):
        command = ["load", *self.options, *map(str, arguments)]
        self.result = CliRunner().invoke(main, command, catch_exceptions=False)
        assert "SECRET" not in self.result.output
        return self.result

    def load(self, *arguments):
        """Each file's outcome by its path. `files` has the rest of what was said of it."""
        result = self.run("--json", *(arguments or ["."]))
        assert result.stdout, result.stderr
        self.files = {file["path"]: file for file in json.loads(result.stdout)["files"]}
        outcomes = {path: file["outcome"] for path, file in self.files.items()}
        is_all_in = set(outcomes.values()) <= {"indexed", "duplicate", "unrecorded"}
        assert result.exit_code == (0 if is_all_in else 1)
        return outcomes
