"""LightRAG's routes for documents, with the habits of 1.5.7, and the adapter's for warnings.

A file's content says what becomes of it: "fail" fails it, and "warn" earns a warning.
tests/real/test_load.py shows the same habits in the real servers.
"""

import hashlib
import itertools
import json
import threading
from collections import Counter

from tests.peers.docling import Handler, Loopback
from trio_adapter.causes.errors import PasswordProtected
from trio_adapter.causes.notices import Lack

KEY = "SECRET-key"
SCANNING = 409, {"detail": "Document scan is classifying files."}
FULL = 429, {"detail": "Pipeline is at capacity."}
BUSY = 200, {"status": "busy"}
# In place of an answer, the connection is reset, before or after the request has had its effect.
CUT_BEFORE, CUT_AFTER = object(), object()


class WithDelete(Handler):
    do_DELETE = Handler.do_GET


class StandIn(Loopback):
    def __init__(self):
        self.rows = {}  # by name
        self.indexed = {}  # the content, by name
        self.input_folder = {}
        self.warnings = {}
        self.uploads, self.deleted, self.requests = [], [], Counter()
        self.faults = {}  # for a route, what its next requests get instead of its answer
        self.is_held = False  # the pipeline is at work, and ends nothing
        self.is_running = False
        self._queue = []
        self._originals = {}  # a name, by content
        self._numbers = itertools.count()
        self._lock = threading.RLock()
        super().__init__()
        self.RequestHandlerClass = WithDelete

    def respond(self, request):
        route, _, argument = request.path.split("/", 2)[-1].partition("/")
        if route == "upload":
            argument = request.read_upload("file")
        elif body := request.read_body():
            argument = json.loads(body)
        with self._lock:
            self.requests[route] += 1
            fault = self.faults[route].pop(0) if self.faults.get(route) else None
            if callable(fault):
                fault = fault()
            if request.path.startswith("/documents") and request.headers["X-API-Key"] != KEY:
                fault = 403, {"detail": "Invalid API Key"}
            answer = getattr(self, f"_{route}")(argument) if fault in (None, CUT_AFTER) else fault
        if fault in (CUT_BEFORE, CUT_AFTER):
            request.reset()
        else:
            request.answer(answer[0], json.dumps(answer[1]).encode())

    def add(self, name, content):
        """As another client would."""
        with self._lock:
            self.input_folder[name] = content
            self._enqueue(name)
            self.work()

    def restart(self):
        """Its queue stays as it is, and two requests find nobody there."""
        self.is_running = self.is_held = False
        self.faults["paginated"] = [CUT_BEFORE] * 2
        return CUT_BEFORE

    def work(self):
        while self.is_running and self._queue and not self.is_held:
            name = self._queue.pop(0)
            if name in self.rows:
                self._process(self.rows[name], name, self.input_folder[name])
        self.is_running &= bool(self._queue)

    def _process(self, row, name, content):
        if b"fail" in content:
            cause = f"Docling task 1 ended in failure: {PasswordProtected.message}; payload={{}}"
            row.update(status="failed", error_msg=cause)
            return
        del self.input_folder[name]
        digest = hashlib.sha256(name.encode() + content[: 64 * 1024]).hexdigest()
        self.warnings[digest] = [Lack.HIDDEN_CELLS.value] if b"warn" in content else []
        row["metadata"]["parse_engine"] = "docling"
        if self.indexed.get(self._originals.get(content)) == content:
            original = self.rows[self._originals[content]]
            row.update(status="failed", error_msg="Identical content already exists")
            row["metadata"].update(
                is_duplicate=True,
                original_doc_id=original["id"],
                original_track_id=original["track_id"],
            )
        else:
            row["status"] = "processed"
            self.indexed[name], self._originals[content] = content, name

    def _enqueue(self, name):
        self.rows[name] = {
            "id": f"doc-{name}",
            "file_path": name,
            "track_id": f"upload_{next(self._numbers)}_{name.encode().hex()}",
            "status": "pending",
            "metadata": {},
        }
        self._queue.append(name)
        self.is_running = True
        return self.rows[name]["track_id"]

    def _upload(self, upload):
        name = upload.name
        if not name.endswith((".md", ".pdf")):
            return 400, {"detail": "Unsupported file type. Supported types: ('.md', '.pdf')"}
        if name in self.rows and not self.rows[name]["metadata"].get("is_duplicate"):
            return 409, {"detail": f"Document storage already contains '{name}'"}
        if name in self.input_folder:
            return 409, {"detail": "Input directory already contains a file"}
        self.uploads.append(name)
        self.input_folder[name] = upload.content
        return 200, {"status": "success", "track_id": self._enqueue(name)}

    def _paginated(self, query):
        if statuses := query.get("status_filters"):
            rows = [self.rows[name] for name in self._queue if name in self.rows]
            rows = [dict(row) for row in rows if row["status"] in statuses]
            self.work()
        else:
            rows = [self.rows[name] for name in sorted(self.rows)]
        start = (query.get("page", 1) - 1) * query["page_size"]
        return 200, {"documents": rows[start : start + query["page_size"]]}

    def _track_status(self, track_id):
        row = self.rows.get(bytes.fromhex(track_id.split("_")[-1]).decode())
        return 200, {"documents": [row] if row and row["track_id"] == track_id else []}

    def _delete_document(self, order):
        if self.is_running:
            return BUSY
        for name in (doc_id.removeprefix("doc-") for doc_id in order["doc_ids"]):
            self.deleted.append(name)
            self.forget(name)
            if order["delete_file"]:
                self.input_folder.pop(name, None)
        return 200, {"status": "deletion_started"}

    def forget(self, name):
        del self.rows[name]
        self.indexed.pop(name, None)

    def _pipeline_status(self, _):
        self.work()
        return 200, {"busy": self.is_running}

    def _reprocess_failed(self, _):
        self._queue = [name for name in self.input_folder if name in self.rows]
        self.is_running = True
        return 200, {"status": "reprocessing_started"}

    def _scan(self, _):
        for name in self.input_folder.keys() - self.rows.keys():
            self._enqueue(name)
        return 200, {"status": "scanning_started"}

    def _status_counts(self, _):
        return 200, {"status_counts": {}}

    def _health(self, _):
        return 200, {"status": "healthy"}

    def _warnings(self, digest):
        if digest in self.warnings:
            return 200, {"warnings": self.warnings[digest]}
        return 404, {"detail": "Unknown."}
