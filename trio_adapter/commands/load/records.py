"""What was sent under each name, which LightRAG's API does not tell.

It is an SQLite file for each LightRAG, so that a record is saved atomically and without
rewriting the others. Records only add to what LightRAG says, so `load` can do without them.
"""

import json
import os
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx

VERSION = 1
SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS files (
        name TEXT PRIMARY KEY, path BLOB NOT NULL, sha256 TEXT NOT NULL, track_id TEXT,
        warnings TEXT
    );
    PRAGMA user_version = {VERSION};
"""


@dataclass(frozen=True)
class Record:
    path: str
    sha256: str
    track_id: str | None = None  # until LightRAG has answered the upload
    warnings: list[str] | None = None  # until the adapter has told them


def file_for(url: httpx.URL) -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    host = "127.0.0.1" if url.host == "localhost" else url.host
    server = quote(f"{host}_{url.port or url.scheme}{url.path.rstrip('/')}", safe="")
    return Path(cache, "docling-lightrag-adapter", f"{server}.sqlite")


class Records:
    def __init__(self, file: Path, say: Callable[[str], None]) -> None:
        self._file = file
        self._say = say
        try:
            self._database = self._open()
        except (OSError, sqlite3.Error) as error:
            self._go_on_in_memory(error)

    def close(self) -> None:
        self._database.close()

    def get(self, name: str) -> Record | None:
        row = self._execute("SELECT * FROM files WHERE name = ?", name)
        if row is None:
            return None
        _, path, sha256, track_id, warnings = row
        return Record(os.fsdecode(path), sha256, track_id, json.loads(warnings))

    def put(self, name: str, record: Record | None) -> None:
        if record is None:
            self._execute("DELETE FROM files WHERE name = ?", name)
            return
        path, warnings = os.fsencode(record.path), json.dumps(record.warnings)
        row = name, path, record.sha256, record.track_id, warnings
        self._execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", *row)

    def _open(self) -> sqlite3.Connection:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._is_damaged():
            self._say(f"{self._file} was damaged, so what was sent before is forgotten.")
            self._file.unlink()
        database = sqlite3.connect(self._file, isolation_level=None)
        if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
            database.close()
            raise sqlite3.NotSupportedError("a newer version wrote it")
        database.execute("PRAGMA synchronous = OFF")  # a cache is not worth a wait for the disk
        database.execute("PRAGMA cache_size = 32")  # in pages, as the system has a cache too
        database.executescript(SCHEMA)
        return database

    def _is_damaged(self) -> bool:
        database = sqlite3.connect(self._file)
        try:
            return bool(database.execute("PRAGMA quick_check").fetchone() != ("ok",))
        except sqlite3.DatabaseError as error:
            return error.sqlite_errorname in {"SQLITE_NOTADB", "SQLITE_CORRUPT"}
        finally:
            database.close()

    def _execute(self, statement: str, *values: object) -> sqlite3.Row | None:
        try:
            cursor = self._database.execute(statement, values)
        except sqlite3.Error as error:  # the disk may have filled up
            self._database.close()
            self._go_on_in_memory(error)
            cursor = self._database.execute(statement, values)
        row: sqlite3.Row | None = cursor.fetchone()
        return row

    def _go_on_in_memory(self, error: Exception) -> None:
        self._say(
            f"{self._file} cannot be used ({error}), so a later run cannot tell what changed."
        )
        self._database = sqlite3.connect(":memory:", isolation_level=None)
        self._database.executescript(SCHEMA)
