"""Baseline: the same bytes over the same four legs, by blocking calls and with no checks.

`python -m benchmarks.bare_copy PORT DOCLING_URL SPOOL`
"""

import http.client
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

BUFFER = memoryview(bytearray(2**20))


def copy(read_into, write, length):
    while length and (count := read_into(BUFFER[:length])):
        write(BUFFER[:count])
        length -= count


def to_file(source, path, length):
    with path.open("wb", buffering=0) as file:
        copy(source.readinto, file.write, length)


def from_file(path, write):
    with path.open("rb", buffering=0) as file:
        copy(file.readinto, write, path.stat().st_size)
    path.unlink()


class BareCopy(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        to_file(self.rfile, SPOOL / "bare-upload", length)
        docling = http.client.HTTPConnection(DOCLING)
        docling.request("POST", "/internal/lightrag/bundle", headers={"Content-Length": length})
        from_file(SPOOL / "bare-upload", docling.sock.sendall)
        response = docling.getresponse()
        to_file(response, SPOOL / "bare-result", response.length)
        docling.close()
        self.succeed()

    def do_GET(self):
        if not self.path.startswith("/v1/result/"):
            return self.succeed()
        self.begin((SPOOL / "bare-result").stat().st_size)
        return from_file(SPOOL / "bare-result", self.connection.sendall)

    def succeed(self):
        body = b'{"task_id": "1", "task_status": "success"}'
        self.begin(len(body))
        self.wfile.write(body)

    def begin(self, length):
        self.send_response_only(200)
        self.send_header("Content-Length", length)
        self.end_headers()


if __name__ == "__main__":
    DOCLING, SPOOL = sys.argv[2].removeprefix("http://"), Path(sys.argv[3])
    HTTPServer(("127.0.0.1", int(sys.argv[1])), BareCopy).serve_forever()
