"""Error answers for a request that never gets as far as Quart."""

import json

BAD_REQUEST = "The request is not valid HTTP/1.1, or its headers are too large."


def bare_error(detail: str) -> tuple[list[tuple[bytes, bytes]], bytes]:
    """The headers and the body."""
    body = json.dumps({"detail": detail}).encode()
    headers = [
        (b"content-type", b"application/json"),
        (b"content-length", b"%d" % len(body)),
        (b"connection", b"close"),
    ]
    return headers, body
