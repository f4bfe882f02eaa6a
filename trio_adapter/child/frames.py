"""What the adapter and a child say to each other.

    child     READY
    adapter   a line of JSON, the `Request`
    child     ACCEPTED
    adapter   the document's bytes
    child     DATA... and END, or FAILED at any point; then READY again

A child that cannot start sends FAILED in place of its first READY.
"""

import json
import math
import struct
from enum import IntEnum
from typing import NamedTuple

from trio_adapter.causes import errors
from trio_adapter.causes.notices import Lack, Notice
from trio_adapter.units import KIB

HEADER = struct.Struct("!BI")  # a Frame, and the number of bytes that follow
LARGEST_DATA = 64 * KIB
LONGEST_DETAIL = 8000


class Request(NamedTuple):
    name: str
    size: int
    # For a preparer. `Draft` says what they mean.
    keeps_hidden: bool = False
    is_for_local: bool = False
    # For the local Docling.
    declines_ocr: bool = False
    seconds: float = math.inf  # that are left of the conversion deadline


class Reply(NamedTuple):
    notices: list[Notice]
    suffix: str = ""  # of a prepared copy that is in another format


class Frame(IntEnum):
    READY = 1
    ACCEPTED = 2
    DATA = 3  # a piece of the zip, or of the prepared copy
    END = 4  # a packed reply
    FAILED = 5  # a packed failure


def pack_reply(reply: Reply) -> bytes:
    notices = [[notice.lack.name, notice.pages] for notice in reply.notices]
    return json.dumps([notices, reply.suffix]).encode()


def unpack_reply(payload: bytes) -> Reply:
    notices, suffix = json.loads(payload)
    return Reply([Notice(Lack[name], tuple(pages)) for name, pages in notices], suffix)


def pack_failure(failure: errors.Failure) -> bytes:
    return json.dumps([failure.label(), failure.detail[:LONGEST_DETAIL]]).encode()


def unpack_failure(payload: bytes) -> errors.Failure:
    label, detail = json.loads(payload)
    causes = {cause.label(): cause for cause in errors.Failure.__subclasses__()}
    return causes[label](detail=detail)
