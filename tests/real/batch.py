"""A batch of documents in the compose stack's LightRAG, and what became of it."""

import re
import time
from itertools import cycle

from tests import documents
from tests.peers.adapter import eventually

FAILURE = re.compile(r"Parse worker failed \(\w+\): ?(.*)")


class Batch:
    """Uploads its documents, and has Docling convert slowly until `finish`."""

    def __init__(self, stack, name, size=60):
        self._stack, self._name = stack, name
        self._earlier_failures = len(FAILURE.findall(stack.log("lightrag")))
        self.sentences = [f"Entry {number} of the {name} ledger." for number in range(size)]
        self.http = stack.lightrag()
        stack.slow.touch()
        # A PDF would need Docling's models.
        suffixes = cycle([".docx", ".md", ".html", ".xlsx", ".pptx"])
        for number, (sentence, suffix) in enumerate(zip(self.sentences, suffixes, strict=False)):
            file = (f"{name}-{number}{suffix}", documents.MAKERS[suffix](sentence))
            answer = self.http.post("/documents/upload", files={"file": file})
            assert answer.json()["status"] == "success", answer.text
        # LightRAG answers an upload before it lists the document, and a crash would forget it.
        self.wait_until(lambda states: len(states) == size and states.count("processed") >= 3)

    def states(self):
        page = {"page_size": 200, "sort_field": "created_at", "sort_direction": "desc"}
        listed = self.http.post("/documents/paginated", json=page).raise_for_status().json()
        ours = [row for row in listed["documents"] if row["file_path"].startswith(self._name)]
        return [row["status"].lower() for row in ours]

    def wait_until(self, condition):
        def is_met():
            time.sleep(0.5)
            return condition(self.states())

        eventually(is_met, seconds=600)

    def is_being_parsed(self):
        return not {"pending", "parsing"}.isdisjoint(self.states())

    def resume(self):
        """What an operator does after a crash of either program."""
        self.http.close()
        self.http = self._stack.lightrag()
        self.http.post("/documents/reprocess_failed").raise_for_status()

    def finish(self, ends=("processed", "failed")):
        self._stack.slow.unlink(missing_ok=True)
        self.wait_until(lambda states: sum(map(states.count, ends)) == len(self.sentences))

    def failures(self):
        """From the log, because LightRAG 1.5.4 may send a failed document again unasked."""
        return FAILURE.findall(self._stack.log("lightrag"))[self._earlier_failures :]

    def missing(self):
        """The sentences that are in none of LightRAG's chunks."""
        indexed = self._stack.chunks()
        return [sentence for sentence in self.sentences if sentence not in indexed]
