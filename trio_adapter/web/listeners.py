"""Opens or inherits the listening sockets, and closes them without losing a connection."""

import ctypes
import os
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from resource import RLIMIT_NOFILE, getrlimit, setrlimit

import trio

from trio_adapter.causes.errors import SetupError
from trio_adapter.settings import Settings

FIRST_INHERITED = 3  # the descriptor after stderr
SO_ATTACH_FILTER = 26
# Classic BPF: load the TCP flags; if SYN is set, drop the packet; else keep it whole.
DROP_SYN = [(0x30, 0, 0, 13), (0x45, 0, 1, 0x02), (0x06, 0, 0, 0), (0x06, 0, 0, 0xFFFFFFFF)]


async def listen(settings: Settings) -> list[trio.SocketListener]:
    # The usual soft limit of 1024 descriptors would run out before the cap on connections.
    soft, hard = getrlimit(RLIMIT_NOFILE)
    wanted = 2 * (settings.adapter_max_connections + settings.adapter_max_jobs) + 256
    with suppress(ValueError, OSError):
        setrlimit(RLIMIT_NOFILE, (max(soft, wanted if hard < 0 else min(wanted, hard)), hard))
    if inherited := _inherited_descriptors():
        return [_adopt(descriptor) for descriptor in inherited]
    host, port = settings.adapter_host.strip("[]"), settings.adapter_port
    try:
        return await trio.open_tcp_listeners(port, host=host)
    except (OSError, UnicodeError) as error:
        raise SetupError(
            f"DOCLING_ADAPTER_HOST, DOCLING_ADAPTER_PORT: cannot listen on {host}:{port}: {error}"
        ) from None


def _inherited_descriptors() -> range:
    """See sd_listen_fds(3). The variables may be left over from a parent, so they name a PID."""
    if os.environ.get("LISTEN_PID") != str(os.getpid()):
        return range(0)
    count = os.environ.get("LISTEN_FDS", "0")
    if not count.isdecimal():
        raise SetupError("LISTEN_FDS: write the number of sockets")
    return range(FIRST_INHERITED, FIRST_INHERITED + int(count))


def _adopt(descriptor: int) -> trio.SocketListener:
    """Trio makes it non-blocking for all who hold it. That stays: the successor needs it too."""
    with suppress(OSError, ValueError):
        plain = socket.socket(fileno=descriptor)
        plain.set_inheritable(False)  # a child that outlived us would keep the address
        if plain.family in {socket.AF_INET, socket.AF_INET6}:
            return trio.SocketListener(trio.socket.from_stdlib_socket(plain))
    raise SetupError(
        f"LISTEN_FDS: descriptor {descriptor} is no listening TCP socket."
        " With systemd, give ListenStream= a port, and leave Accept= off"
    )


def close_inherited(listeners: list[trio.SocketListener]) -> list[trio.SocketListener]:
    """Return the others. The supervisor keeps these open, with their queues, for our successor.

    So they are closed and nothing else: a filter or a shutdown would hold for its copy too.
    """
    if not _inherited_descriptors():
        return listeners
    for listener in listeners:
        listener.socket.close()
    return []


def close_after_its_queue(listener: trio.SocketListener) -> Iterator[trio.SocketStream]:
    """Yield the connections that the kernel has already accepted. Closing would reset them."""
    trio.lowlevel.notify_closing(listener.socket)
    # Trio has no accept that returns at once if the queue is empty.
    with socket.socket(fileno=listener.socket.detach()) as plain, suppress(OSError):
        _ignore_newcomers(plain)
        plain.setblocking(False)
        while True:
            with suppress(ConnectionAbortedError):
                yield trio.SocketStream(trio.socket.from_stdlib_socket(plain.accept()[0]))


def _ignore_newcomers(listener: socket.socket) -> None:
    """A client that calls between the last accept and the close is refused on its next try."""
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *op) for op in DROP_SYN))
    program = struct.pack("HP", len(DROP_SYN), ctypes.addressof(code))
    if sys.platform == "linux":
        with suppress(OSError):
            listener.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, program)
