"""Stand-ins for Atlas and docling-serve that keep their rules. Conversion itself is a function."""

import io
import json
import os
import shutil
import socket
import struct
import threading
import uuid
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from weakref import WeakSet

from multipart import MultipartParser, parse_options_header

from tests.peers.adapter import MIB, TOKEN
from trio_adapter.upstream.remote import TRIAL

PROVIDER_TEXT = json.dumps({"detail": "SECRET-provider-text"}).encode()


@dataclass
class Upload:
    name: str
    content: bytes
    fields: list
    headers: dict
    error: str = ""  # why it could not be converted


def zip_of(members, method=zipfile.ZIP_STORED):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", method) as bundle:
        for name, content in members.items():
            bundle.writestr(zipfile.ZipInfo(name), content, method)
    return archive.getvalue()


EMPTY_DOCUMENT = '{"schema_name": "DoclingDocument", "version": "1.12.0", "body": {}}'
SMALL_BUNDLE = zip_of({"document.json": EMPTY_DOCUMENT})


def large_bundle(size):
    return zip_of({"document.json": EMPTY_DOCUMENT, "assets/large.png": os.urandom(size)})


@cache
def converter():
    from trio_adapter.local.formats import make_converter

    return make_converter()


_one_at_a_time = threading.Lock()


def real_docling(upload, relative_folder=None):
    """Saved by docling-core as Atlas does it: ASCII stem, pictures by absolute path."""
    from docling_core.types.doc import ImageRefMode
    from docling_core.types.io import DocumentStream

    stem = Path(upload.name).stem.encode("ascii", "ignore").decode() or "document"
    with _one_at_a_time, TemporaryDirectory() as temporary:
        source = DocumentStream(name=upload.name, stream=io.BytesIO(upload.content))
        document = converter().convert(source).document
        folder = Path(temporary, "out")
        folder.mkdir()
        pictures = Path(relative_folder) if relative_folder else folder / "assets"
        options = {"artifacts_dir": pictures, "image_mode": ImageRefMode.REFERENCED}
        document.save_as_json(folder / f"{stem}.json", **options)
        document.save_as_markdown(folder / f"{stem}.md", **options)
        return Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self.server.respond(self)

    do_POST = do_GET

    def log_message(self, *_):
        pass

    def begin(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def answer(self, status, body=PROVIDER_TEXT, kind=None, **headers):
        kind = kind or ("application/zip" if body.startswith(b"PK") else "application/json")
        self.begin(status, Content_Length=len(body), Content_Type=kind, **headers)
        self.wfile.write(body)

    def refuse(self, status, **headers):
        """Before the body, and without ever reading it."""
        self.answer(status, Connection="close", **headers)

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.rfile.close(), self.connection.close()
        self.close_connection = True

    def read_body(self):
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:
            raise ConnectionError
        return body

    def read_upload(self, field):
        body = io.BytesIO(self.read_body())
        boundary = parse_options_header(self.headers.get("Content-Type", ""))[1].get("boundary")
        if not boundary:
            return None
        parts = MultipartParser(body, boundary, spool_limit=256 * MIB, memory_limit=256 * MIB)
        file = parts.get(field)
        fields = [(part.name, part.value) for part in parts if not part.filename]
        return file and Upload(file.filename, file.raw, fields, dict(self.headers))


class Loopback(ThreadingHTTPServer):
    """A server in a thread, whose `respond(request)` answers everything."""

    request_queue_size = 1024

    def __init__(self, respond=None, port=0):
        self._connections = WeakSet()
        super().__init__(("127.0.0.1", port), Handler)
        if respond:
            self.respond = respond
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def process_request(self, request, client_address):
        self._connections.add(request)
        super().process_request(request, client_address)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def die(self):
        """Stop listening and drop every connection, as a killed process does."""
        self.__exit__()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class StandIn(Loopback):
    def __init__(self, port=0):
        self.token = TOKEN
        self.is_ready, self.fails_trials = True, False
        self.convert = lambda upload: SMALL_BUNDLE
        self.gate = threading.Event()  # conversions wait while it is clear
        self.gate.set()
        self.uploads, self.trials, self.paths = [], [], []
        super().__init__(port=port)

    @property
    def settings(self):
        return {
            "adapter_upstream_kind": self.kind,
            "adapter_upstream_endpoint": self.url,
            "api_token": TOKEN,
        }

    def _bundle(self, upload):
        if upload.name == TRIAL.name:
            self.trials.append(upload)
            return None if self.fails_trials else SMALL_BUNDLE
        self.uploads.append(upload)
        self.gate.wait(120)
        try:
            return self.convert(upload)
        except Exception as error:
            upload.error = str(error)
            return None


class Atlas(StandIn):
    """The token first, then one permit, taken before the body and held despite a disconnect."""

    kind = "atlas"

    def __init__(self, port=0):
        self.permits = threading.Semaphore(1)
        self.refused_as_busy = 0
        self.send_result = lambda request, bundle: request.answer(200, bundle)
        super().__init__(port)

    def respond(self, request):
        self.paths.append(request.path)
        if request.path == "/health":
            return request.answer(200 if self.is_ready else 503)
        if request.path != "/internal/lightrag/bundle":
            return request.refuse(404)
        if self.token == "":
            return request.refuse(503)
        if self.token and request.headers.get("Authorization") != f"Bearer {self.token}":
            return request.refuse(401)
        if not self.permits.acquire(blocking=False):
            self.refused_as_busy += 1
            return request.refuse(429, Retry_After=1)
        try:
            upload = request.read_upload("file")
            bundle = upload and self._bundle(upload)
        finally:
            self.permits.release()
        if bundle is None:
            return request.answer(500 if upload else 422)
        return self.send_result(request, bundle)


class DoclingServe(StandIn):
    """tests/upstream/test_docling_serve.py runs the same checks on this and on the real one."""

    kind = "docling-serve"
    PIPELINES = frozenset({"legacy", "standard", "native", "vlm", "asr"})

    def __init__(self, port=0):
        self.tasks = {}
        self.reason = "SECRET-provider-text"  # of a failed task
        self.status_when_done = "success"
        self.failure = None  # the Ray engine describes one, and the RQ engine does not
        self.longest_timeout = 7 * 24 * 3600.0
        super().__init__(port)

    def respond(self, request):
        self.paths.append(request.path)
        route, _, task = request.path.partition("?")[0].rpartition("/")
        if request.path in {"/health", "/ready"}:
            return request.answer(200 if self.is_ready else 503)
        if not route.startswith("/v1/"):
            return request.refuse(404)
        if request.headers.get("X-Api-Key") != self.token:
            return request.refuse(401)
        if request.command == "POST":
            return self._submit(request)
        status, bundle = self.tasks.get(task, (None, None))
        if status and route == "/v1/status/poll":
            return self._status(request, task)
        return request.answer(200, bundle) if bundle else request.answer(404)

    def _submit(self, request):
        upload = request.read_upload("files")
        if not upload or dict(upload.fields).get("pipeline", "standard") not in self.PIPELINES:
            return request.answer(422)
        if float(dict(upload.fields).get("document_timeout", 0)) > self.longest_timeout:
            text = f"document_timeout exceeds the configured maximum of {self.longest_timeout} s"
            return request.answer(422, json.dumps({"detail": text}).encode())
        task = f"SECRET-{uuid.uuid4()}"
        self.tasks[task] = ("pending", None)

        def work():
            bundle = self._bundle(upload)
            if ("target_type", "inbody") in upload.fields:  # then the task succeeds in any case
                found = [{"error_message": upload.error}] if upload.error else []
                bundle = json.dumps({"document": {}, "errors": found}).encode()
            self.tasks[task] = (self.status_when_done if bundle else "failure", bundle)

        self._status(request, task)
        return threading.Thread(target=work, daemon=True).start()

    def _status(self, request, task):
        status = self.tasks[task][0]
        message = self.reason if status == "failure" else None
        body = {"task_id": task, "task_status": status, "error_message": message}
        body["failure"] = self.failure if status == "failure" else None
        request.answer(200, json.dumps(body).encode())
