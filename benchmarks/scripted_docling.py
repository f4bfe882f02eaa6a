"""A Docling of almost no cost: `python -m benchmarks.scripted_docling PORT FOLDER PERMITS`.

A document named `<result>-<milliseconds>.pdf` takes that long and yields FOLDER/<result>.zip.
One named `<result>-held.pdf` waits for `GET /release`. It speaks Atlas's route and docling-serve's.
"""

import json
import re
import sys
import threading
import time
from pathlib import Path

from tests.peers.docling import Loopback
from trio_adapter.units import MIB


class ScriptedDocling(Loopback):
    def __init__(self, port, folder, permits):
        self.folder = folder
        self.permits = threading.Semaphore(permits)
        self.released = threading.Event()
        super().__init__(port=port)

    def respond(self, request):
        route, _, last = request.path.rpartition("/")
        if request.path == "/release":
            released, self.released = self.released, threading.Event()
            released.set()
        if request.command == "GET":
            if route == "/v1/result":
                return self._send(request, last)
            return request.answer(200, b'{"task_status": "success"}')
        if not self.permits.acquire(blocking=False):
            return request.refuse(429, Retry_After=1)
        try:
            result = self._convert(request)
        finally:
            self.permits.release()
        if last == "async":
            return request.answer(200, json.dumps({"task_id": result}).encode())
        return self._send(request, result)

    def _convert(self, request):
        released, left = self.released, int(request.headers["Content-Length"])
        opening = request.rfile.read(min(left, 4096))
        left -= len(opening)
        buffer = memoryview(bytearray(min(left, MIB)))
        while left and (count := request.rfile.readinto(buffer[:left])):
            left -= count
        result, delay = re.search(rb'filename="(\w+)-(\w+)\.pdf"', opening).groups()
        if delay == b"held":
            released.wait(300)
        else:
            time.sleep(int(delay) / 1000)
        return result.decode()

    def _send(self, request, result):
        path = self.folder / f"{result}.zip"
        request.begin(200, Content_Length=path.stat().st_size, Content_Type="application/zip")
        with path.open("rb") as file:
            request.connection.sendfile(file)


if __name__ == "__main__":
    ScriptedDocling(int(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
    threading.Event().wait()
