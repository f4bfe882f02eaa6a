"""The loop that a child runs: documents come on stdin, and answers leave on stdout.

It writes no file, so killing it leaves nothing behind.
"""

import ctypes
import gc
import io
import json
import os
import pkgutil
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, BinaryIO, Protocol

from trio_adapter.causes import errors
from trio_adapter.causes.words import failure_in
from trio_adapter.child.frames import (
    HEADER,
    LARGEST_DATA,
    Frame,
    Reply,
    Request,
    pack_failure,
    pack_reply,
)

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

Requests = SimpleQueue[tuple[Request, bytes]]


class Program(Protocol):
    """What a child does with each document. It is made once, as the child starts."""

    def answer(self, request: Request, content: bytes, output: BinaryIO) -> Reply: ...


class Answers(io.RawIOBase):
    """The pipe to the adapter. What is written to it as a file leaves in DATA frames."""

    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe = pipe

    def send(self, frame: Frame, payload: bytes = b"") -> None:
        self._pipe.write(HEADER.pack(frame, len(payload)) + payload)
        self._pipe.flush()

    def writable(self) -> bool:
        return True

    def write(self, data: "ReadableBuffer") -> int:
        payload = bytes(memoryview(data)[:LARGEST_DATA])
        self.send(Frame.DATA, payload)
        return len(payload)


def main(program_name: str) -> None:
    answers = Answers(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # a stray print must not land between frames
    with suppress(OSError):  # if the kernel must kill for memory, let it spare the adapter
        Path("/proc/self/oom_score_adj").write_text("1000")
    requests: Requests = SimpleQueue()
    threading.Thread(target=read_requests, args=[requests, answers], daemon=True).start()
    try:
        program: Program = pkgutil.resolve_name(program_name)()
    except Exception as error:
        answers.send(Frame.FAILED, pack_failure(errors.Unreachable(detail=text_of(error))))
        return
    sys.addaudithook(stay_inside)
    gc.freeze()  # so that collections pass over the modules that are loaded
    while True:
        answers.send(Frame.READY)
        answer(program, *requests.get(), answers)
        give_back_memory()


def read_requests(requests: Requests, answers: Answers) -> None:
    """In a thread of its own, to notice the adapter's death even in mid-conversion."""
    try:
        with open(0, "rb") as pipe:
            for line in pipe:
                request = Request(*json.loads(line))
                answers.send(Frame.ACCEPTED)
                requests.put((request, pipe.read(request.size)))
    finally:
        os._exit(0)


def answer(program: Program, request: Request, content: bytes, answers: Answers) -> None:
    output = io.BufferedWriter(answers, LARGEST_DATA)
    try:
        last = Frame.END, pack_reply(program.answer(request, content, output))
    except errors.Failure as failure:
        last = Frame.FAILED, pack_failure(failure)
    except Exception as error:
        last = Frame.FAILED, pack_failure(failure_in(text_of(error)))
    output.detach()  # which flushes it
    answers.send(*last)


def text_of(error: BaseException) -> str:
    """Docling's outermost error is often generic, so this includes the errors behind it."""
    text = "".join(traceback.format_exception_only(error)).strip()
    return f"{text}\n{text_of(error.__cause__)}" if error.__cause__ else text


def stay_inside(event: str, arguments: object) -> None:
    """Docling's options already forbid fetching. This also holds for a backend that has none."""
    if event in {"socket.connect", "socket.getaddrinfo", "subprocess.Popen"}:
        raise PermissionError(event)


def give_back_memory() -> None:
    gc.collect()
    with suppress(AttributeError):  # only glibc has this, and only glibc needs to be asked
        ctypes.CDLL(None).malloc_trim(ctypes.c_size_t(0))
