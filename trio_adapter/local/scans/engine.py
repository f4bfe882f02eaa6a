"""All that is asked of RapidOCR. It is loaded at first need, with the models in its wheel.

Its two models are called one by one. Called as a whole it turns upright lines over, and tells
neither where a character stands nor how sure it was at best.
"""

import os
import time
import unicodedata
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from trio_adapter.local.scans.tolerances import FAINTEST_SPACE, MOST_THREADS

Pixels = NDArray[np.uint8]  # grey, in rows from the top
Corners = NDArray[np.float32]  # four points
_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_THREADS = min(_CORES, MOST_THREADS)
_pool = ThreadPoolExecutor(_THREADS)
_NOTHING, _SPACE = 0, -1  # the first and the last of the model's classes
_BLANK = np.full((64, 64, 3), 255, np.uint8)


class Character(NamedTuple):
    text: str
    certainty: float
    place: float  # along its strip, in heights of the strip

    @property
    def is_wide(self) -> bool:
        """As in Chinese and Japanese, which have no spaces between their words."""
        return unicodedata.east_asian_width(self.text[0]) in {"W", "F"}


def in_parallel(
    work: Callable[[_Task], _Result], tasks: Iterable[_Task], deadline: float
) -> list[_Result]:
    """Raises TimeoutError at the deadline, and then starts no further task."""
    seconds = min(deadline - time.monotonic(), 1e9)  # a lock cannot wait for infinity
    return list(_pool.map(work, tasks, timeout=seconds))


def find_lines(sheet: Pixels) -> list[Corners]:
    finder, _ = _models()
    found = finder(np.dstack([sheet] * 3)).boxes
    return [] if found is None else list(found)


def read_line(strip: Pixels) -> list[Character]:
    _, reader = _models()
    height, width = strip.shape
    # The model has learnt from strips with room after the text.
    padded_width = width + height
    tensor = reader.resize_norm_img(np.dstack([strip] * 3), padded_width / height)
    [steps] = reader.session(tensor[np.newaxis])
    classes, certainties = steps.argmax(axis=1), steps.max(axis=1)
    classes[(classes == _NOTHING) & (steps[:, _SPACE] >= FAINTEST_SPACE)] = _SPACE
    characters = []
    # The model moves along the strip in steps, and may name one character at several in a row.
    for class_, run in groupby(range(len(steps)), key=classes.__getitem__):
        if class_ != _NOTHING:
            surest = max(run, key=certainties.__getitem__)
            place = (surest + 0.5) / len(steps) * padded_width / height
            text = reader.postprocess_op.character[class_]
            if unicodedata.category(text[0]) == "Nl":  # No one searches for "III" as one sign.
                text = unicodedata.normalize("NFKC", text)
            characters.append(Character(text, float(certainties[surest]), place))
    return characters


@cache
def _models() -> tuple[Any, Any]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it as it is imported
    from rapidocr import RapidOCR

    def engine(threads: int) -> Any:
        return RapidOCR(
            params={
                "Global.log_level": "error",
                "EngineConfig.onnxruntime.intra_op_num_threads": threads,
                "Det.limit_side_len": 32,  # so that a sheet keeps its size
                "Det.max_candidates": 10_000,  # A table can have more cells than the usual 1,000.
            }
        )

    # Lines are read side by side, each in one thread, which wastes less than sharing one line.
    finding, reading = engine(_THREADS), engine(1)
    finding(_BLANK, use_cls=False, use_rec=False)  # RapidOCR loads each model at its first use
    reading.recognize_txt([_BLANK])
    return finding.text_det, reading.text_rec
