"""What the adapter and a worker say to each other.

    worker    READY
    adapter   a line of JSON, the `Request`
    worker    ACCEPTED
    adapter   the document's bytes
    worker    DATA... and END, or FAILED at any point; then READY again

A worker that cannot start sends FAILED in place of its first READY.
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
    DATA = 3  # a piece of the zip
    END = 4  # packed notices
    FAILED = 5  # a packed failure


def pack_notices(notices: list[Notice]) -> bytes:
    return json.dumps([[notice.lack.name, notice.pages] for notice in notices]).encode()


def unpack_notices(payload: bytes) -> list[Notice]:
    return [Notice(Lack[name], tuple(pages)) for name, pages in json.loads(payload)]


def pack_failure(failure: errors.Failure) -> bytes:
    return json.dumps([failure.label(), failure.detail[:LONGEST_DETAIL]]).encode()


def unpack_failure(payload: bytes) -> errors.Failure:
    label, detail = json.loads(payload)
    causes = {cause.label(): cause for cause in errors.Failure.__subclasses__()}
    return causes[label](detail=detail)
