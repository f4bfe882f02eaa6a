"""A scripted stand-in for an OpenAI-style language model and its embeddings.

It knows one thing: that a word such as "Kittiwake07" names a ship.
"""

import base64
import json
import re
import struct

DIMENSIONS = 16
SHIP = re.compile(r"Kittiwake(\d\d)", re.IGNORECASE)


def respond(request):
    body = json.loads(request.read_body())
    if request.path.endswith("/embeddings"):
        is_packed = body.get("encoding_format") == "base64"
        vectors = [_embed(text, is_packed) for text in body["input"]]
        answer = {"data": [{"index": n, "embedding": v} for n, v in enumerate(vectors)]}
    else:
        prompt = "\n".join(str(message["content"]) for message in body["messages"])
        message = {"role": "assistant", "content": _complete(prompt)}
        answer = {"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}
    request.answer(200, json.dumps(answer).encode())


def _embed(text, is_packed):
    """Each ship has an axis of its own, so a query is near its own document and no other."""
    axes = {int(number) for number in SHIP.findall(text)} or {DIMENSIONS - 1}
    vector = [float(axis in axes) for axis in range(DIMENSIONS)]
    return (
        base64.b64encode(struct.pack(f"{DIMENSIONS}f", *vector)).decode() if is_packed else vector
    )


def _complete(prompt):
    ships = sorted({f"Kittiwake{number}" for number in SHIP.findall(prompt)})
    if "high_level_keywords" in prompt:
        return json.dumps({"high_level_keywords": ships, "low_level_keywords": ships})
    if "<|COMPLETE|>" in prompt:
        rows = []
        for ship in ships:
            rows += [
                f"entity<|#|>{ship}<|#|>artifact<|#|>A ship.",
                f"entity<|#|>Berth of {ship}<|#|>location<|#|>A berth.",
                f"relation<|#|>{ship}<|#|>Berth of {ship}<|#|>{ship}<|#|>It moors there.",
            ]
        return "\n".join([*rows, "<|COMPLETE|>"])
    # A question: quote what LightRAG retrieved. Only a document's own text has the cargo.
    return " ".join(re.findall(r"Kittiwake\d\d carries \d+ crates\.", prompt)) or "Nothing found."
