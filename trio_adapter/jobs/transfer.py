"""The passage of a result from the job that owns the file to the request that owns the socket.

The channel between them is unbuffered. The job does the reading, under its own deadline, so a
stuck socket can hold neither a file nor a slot.
"""

from collections.abc import Callable
from contextlib import aclosing, suppress

import trio

from trio_adapter import metrics
from trio_adapter.causes import errors
from trio_adapter.spool import files


class Transfer:
    def __init__(self, file: files.File, hang_up: Callable[[], None]) -> None:
        self.claimed_at = trio.current_time()
        self.on_last_chunk = False
        self._file = file
        self._hang_up = hang_up
        self._send, self._receive = trio.open_memory_channel[bytes](0)
        self._sent = 0
        self._closed = trio.Event()

    @property
    def is_whole(self) -> bool:
        return self._sent == self._file.size

    # The job's side.

    async def feed(self) -> None:
        fed = 0
        with suppress(trio.BrokenResourceError):
            async with aclosing(files.stream(self._file)) as chunks:
                async for chunk in chunks:
                    fed += len(chunk)
                    self.on_last_chunk = fed == self._file.size
                    await self._send.send(chunk)
        await self._closed.wait()
        if not self.is_whole:
            raise errors.DownloadInterrupted

    def abort(self) -> None:
        """Drop the connection if it is still waiting for bytes that will not come."""
        if not self._closed.is_set():
            self._hang_up()

    # The request's side.

    async def chunks(self) -> files.Chunks:
        while not self.is_whole:
            chunk = await self._receive.receive()
            yield chunk
            self._sent += len(chunk)
            metrics.BYTES.labels("download").inc(len(chunk))
        self.close()

    def close(self) -> None:
        """The request must call this however it ends, even if it never started `chunks`."""
        self._receive.close()
        self._closed.set()
