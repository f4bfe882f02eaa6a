"""A lean client, so that the machine's time goes to the program being measured."""

import http.client
import json
import random

from tests.peers.adapter import MIB, SUBMIT

BLOCK = random.Random(0).randbytes(MIB)
BOUNDARY = BLOCK[:16].hex()  # as long as httpx makes it


class Client:
    def __init__(self, url):
        self._http = http.client.HTTPConnection(url.removeprefix("http://"), timeout=300)
        self._buffer = bytearray(64 * 1024)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._http.close()

    def send(self, method, path, **request):
        self._http.request(method, path, **request)

    def receive(self):
        response = self._http.getresponse()
        assert response.status == 200, (response.status, response.read())
        return response

    def get(self, path):
        self.send("GET", path)
        return self.receive()

    def post(self, name, size, path=SUBMIT):
        head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="files"; filename="{name}"'
        pieces = [f"{head}\r\n\r\n".encode(), *[BLOCK] * (size // MIB), BLOCK[: size % MIB]]
        pieces.append(f"\r\n--{BOUNDARY}--\r\n".encode())
        headers = {
            "Content-Type": f"multipart/form-data; boundary={BOUNDARY}",
            "Content-Length": sum(map(len, pieces)),
        }
        self.send("POST", path, body=pieces, headers=headers)
        return self.receive()

    def submit(self, name, size):
        return json.load(self.post(name, size))["task_id"]

    def ask_for_status(self, task):
        self.send("GET", f"/v1/status/poll/{task}?wait=60")

    def expect_success(self):
        status = json.load(self.receive())
        assert status["task_status"] == "success", status

    def discard(self, response):
        left = response.length
        if left > MIB:
            self._buffer = bytearray(MIB)
        while count := response.readinto(self._buffer):
            left -= count
        assert left == 0

    def convert(self, name, size):
        task = self.submit(name, size)
        self.ask_for_status(task)
        self.expect_success()
        self.discard(self.get(f"/v1/result/{task}"))


def convert(url, name, size):
    with Client(url) as client:
        client.convert(name, size)
