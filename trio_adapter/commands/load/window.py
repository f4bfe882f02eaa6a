"""The files that LightRAG is working on for us.

They are few, so a look at them costs the same however long the run is, and the adapter still
knows a file's warnings when it ends.
"""

import time
from collections.abc import Callable

from trio_adapter.commands.load.catalog import Document
from trio_adapter.commands.load.files import File
from trio_adapter.commands.load.lightrag import LightRag

SIZE = 64
FIRST_PAUSE, LONGEST_PAUSE = 0.05, 1.0
MOST_IDLE_LOOKS = 3


class Window:
    def __init__(self, lightrag: LightRag, on_end: Callable[[File, Document], None]) -> None:
        self._lightrag = lightrag
        self._on_end = on_end
        self._files: dict[str, File] = {}  # by track ID
        self._pause = FIRST_PAUSE
        self._idle_looks = 0

    def add(self, file: File, track_id: str) -> None:
        self._files[track_id] = file
        self._pause = FIRST_PAUSE

    def wait_for_room(self, file: File) -> None:
        """Two copies that LightRAG parses at once can each be failed as a copy of the other."""
        while len(self._files) >= SIZE or self._has_copy_of(file):
            self._look()

    def wait_for_an_end(self, seconds: float) -> None:
        give_up, before = time.monotonic() + seconds, len(self._files)
        while len(self._files) == before and time.monotonic() < give_up:
            self._look()

    def wait_until_empty(self) -> None:
        while self._files:
            self._look()

    def _has_copy_of(self, file: File) -> bool:
        return any(other.sha256 == file.sha256 for other in self._files.values())

    def _look(self) -> None:
        # This is asked first: a document that is under way after an idle moment is stuck.
        was_idle = self._pause == LONGEST_PAUSE and self._lightrag.is_idle()
        under_way = self._lightrag.names_under_way()
        if self._collect(under_way):
            self._pause, self._idle_looks = FIRST_PAUSE, 0
            return
        if was_idle:
            self._get_it_going(has_queue=bool(under_way))
        time.sleep(self._pause)
        self._pause = min(2 * self._pause, LONGEST_PAUSE)

    def _collect(self, under_way: set[str]) -> bool:
        """True if any has ended. One that is not under way may also not be listed yet."""
        before = len(self._files)
        for track_id, file in list(self._files.items()):
            if file.name not in under_way:
                documents = self._lightrag.tracked(track_id)
                if documents and not documents[0].is_under_way:
                    del self._files[track_id]
                    self._on_end(file, documents[0])
        return len(self._files) < before

    def _get_it_going(self, has_queue: bool) -> None:
        self._idle_looks += 1
        if self._idle_looks == MOST_IDLE_LOOKS:  # it has lost them, which the next round will see
            self._files.clear()
            self._idle_looks = 0
        elif has_queue:
            self._lightrag.resume()
