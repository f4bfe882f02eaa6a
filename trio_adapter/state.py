"""The service's one state. `service.py` moves it on, and the other parts follow it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum, auto

import trio

from trio_adapter.causes import errors


class Mode(IntEnum):
    """The service only ever moves down this list."""

    SERVING = auto()
    HANDING_OVER = auto()  # it finishes the documents of the connections that it has
    STOPPING = auto()  # it cancels every job


class ServiceState:
    def __init__(self) -> None:
        self.mode = Mode.SERVING
        self._stop_callbacks: dict[Callable[[], None], None] = {}  # a set that keeps its order
        self._has_left_serving = trio.Event()

    def hand_over(self) -> None:
        self.mode = max(self.mode, Mode.HANDING_OVER)
        self._has_left_serving.set()

    def stop(self) -> None:
        if self.mode is not Mode.STOPPING:
            self.mode = Mode.STOPPING
            self._has_left_serving.set()
            for callback in self._stop_callbacks:
                callback()

    async def wait_while_serving(self) -> None:
        await self._has_left_serving.wait()

    @contextmanager
    def on_stop(self, callback: Callable[[], None]) -> Iterator[None]:
        """Call back if the service stops during the block, or has stopped before it."""
        if self.mode is Mode.STOPPING:
            callback()
        self._stop_callbacks[callback] = None
        try:
            yield
        finally:
            del self._stop_callbacks[callback]

    @contextmanager
    def refusing_on_stop(self) -> Iterator[None]:
        """A stop cancels the block, which then raises `ShuttingDown`."""
        if self.mode is Mode.STOPPING:
            raise errors.ShuttingDown
        with trio.CancelScope() as scope, self.on_stop(scope.cancel):
            yield
        if scope.cancelled_caught:
            raise errors.ShuttingDown
