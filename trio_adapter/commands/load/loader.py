"""Brings LightRAG up to date with the files, in rounds.

A round reads LightRAG's catalog, deletes what must make way, sends what is missing and waits for
it. It trusts nothing that an earlier round did. So an upload without an answer, a restart of
LightRAG and a run that was interrupted all have the same cure: another round.
"""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from trio_adapter.commands.load import reasons
from trio_adapter.commands.load.adapter import Adapter
from trio_adapter.commands.load.catalog import Catalog, Document
from trio_adapter.commands.load.files import File
from trio_adapter.commands.load.lightrag import LightRag, NotNow, Unanswered
from trio_adapter.commands.load.progress import Progress
from trio_adapter.commands.load.reasons import Refused
from trio_adapter.commands.load.records import Record, Records
from trio_adapter.commands.load.standing import Standing, is_to_be_deleted, standing_of
from trio_adapter.commands.load.window import Window

MOST_ROUNDS = 6
MOST_DELETIONS = 1000  # in one request


class Loader:
    def __init__(
        self,
        files: Sequence[File],
        lightrag: LightRag,
        adapter: Adapter,
        records: Records,
        progress: Progress,
        may_replace: bool,
    ) -> None:
        self._files = files
        self._lightrag = lightrag
        self._adapter = adapter
        self._records = records
        self._progress = progress
        self._may_replace = may_replace
        self._window = Window(lightrag, self._end)
        self._catalog = Catalog()

    def run(self) -> Catalog:
        """Returns what LightRAG holds in the end."""
        self._survey()
        for _ in range(MOST_ROUNDS):
            outages = self._lightrag.outages
            self._make_way()
            if not self._send_and_wait() and self._lightrag.outages == outages:
                break
            self._survey()
            if self._lightrag.outages > outages:  # a file may have failed only because of that
                for file in self._files:
                    file.has_had_its_turn = False
        return self._catalog

    def _standing(self, file: File) -> Standing:
        return standing_of(file, self._records.get(file.name), self._catalog)

    def _survey(self) -> None:
        self._catalog = Catalog()  # so that two are never held at once
        self._catalog = self._lightrag.catalog()
        for file in self._files:
            if document := self._catalog.named(file.name):
                self._compare(file, document)

    def _compare(self, file: File, document: Document) -> None:
        if not file.sha256:
            try:
                file.read()
            except Refused as refusal:
                file.refuse(refusal.reason)
        if self._standing(file) in {Standing.INDEXED, Standing.DUPLICATE}:
            self._complete_record(file, document)

    def _make_way(self) -> None:
        """This comes before any upload, at which LightRAG 1.5.4 would retry the old bytes."""
        while self._files_in_the_way():
            # It deletes only while it is idle, and a failed document may be indexed by then.
            self._lightrag.wait_until_idle()
            self._survey()
            files = self._files_in_the_way()[:MOST_DELETIONS]
            ids = [document.id for file in files for document in self._catalog.all_named(file.name)]
            if ids and self._lightrag.delete(ids):
                self._survey()
                for file in files:
                    if self._catalog.named(file.name):
                        file.refuse(reasons.NOT_DELETED)

    def _files_in_the_way(self) -> list[File]:
        return [
            file
            for file in self._files
            if file.sha256  # nothing is deleted for a file that cannot be read
            and not file.has_had_its_turn
            and is_to_be_deleted(file, self._standing(file), self._may_replace)
        ]

    def _send_and_wait(self) -> bool:
        """False if there was nothing to do."""
        unfinished = [file for file in self._files if self._standing(file) is Standing.UNFINISHED]
        missing = [
            file
            for file in self._files
            if not file.has_had_its_turn and not self._catalog.named(file.name)
        ]
        if not unfinished and not missing:
            return False
        self._catalog = Catalog()  # it is out of date from here on
        followed = [file for file in unfinished if self._follow(file)]
        if not followed and not missing:
            self._wait_for_unfollowed()
            return True
        with self._progress.counting(len(followed) + len(missing)):
            for file in missing:
                self._send(file)
            self._window.wait_until_empty()
        return True

    def _follow(self, file: File) -> bool:
        """Only an upload of ours that was answered can be followed."""
        record = self._records.get(file.name)
        if record is None or record.track_id is None:
            return False
        self._window.add(file, record.track_id)
        return True

    def _wait_for_unfollowed(self) -> None:
        if self._lightrag.is_idle() and self._lightrag.names_under_way():
            self._lightrag.resume()
        self._lightrag.wait_until_idle()

    def _send(self, file: File) -> None:
        try:
            self._lightrag.check_type(file.name)
            file.read()
            self._window.wait_for_room(file)
            self._upload(file)
        except Unanswered as error:
            file.refusal = reasons.of_message(str(error))  # in case no later round does better
            self._lightrag.wait_until_it_answers()
        except Refused as refusal:
            file.refuse(refusal.reason)
            self._progress.end(file, "refused")

    def _upload(self, file: File) -> None:
        # The record comes first, as an upload can arrive although its answer does not.
        earlier, record = self._records.get(file.name), Record(file.place, file.sha256)
        self._records.put(file.name, record)
        try:
            track_id = self._upload_when_allowed(file)
        except Refused as refusal:
            if refusal.reason is reasons.LEFTOVER and file.was_accepted:
                # LightRAG was killed between saving our file and listing it.
                self._lightrag.take_up_leftovers()
                return
            self._records.put(file.name, earlier)
            raise
        self._records.put(file.name, dataclasses.replace(record, track_id=track_id))
        file.refusal = None
        file.was_accepted = file.has_had_its_turn = True
        self._window.add(file, track_id)

    def _upload_when_allowed(self, file: File) -> str:
        while True:
            try:
                with file.opened() as content:
                    return self._lightrag.upload(file.name, content)
            except NotNow as refusal:
                self._progress.say("LightRAG is full, scans or deletes. Waiting for it.")
                self._window.wait_for_an_end(refusal.seconds)

    def _end(self, file: File, document: Document) -> None:
        if document.was_not_queued:
            file.has_had_its_turn = False
            self._progress.end(file, "put off")
        elif document.has_failed and not document.original:
            self._progress.end(file, "failed")
        else:
            self._complete_record(file, document)
            self._progress.end(file, "duplicate" if document.original else "indexed")

    def _complete_record(self, file: File, document: Document) -> None:
        record = self._records.get(file.name)
        if record is None or record.sha256 != file.sha256:
            return
        warnings = record.warnings
        if warnings is None and document.went_to_the_adapter:
            warnings = self._adapter.warnings_for(file.fingerprint)
        has_moved = record.path != file.place and not Path(record.path).exists()
        path = file.place if has_moved else record.path
        completed = Record(path, record.sha256, document.track_id, warnings)
        if completed != record:
            self._records.put(file.name, completed)
