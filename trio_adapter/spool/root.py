"""Takes possession of the spool's folder at start-up: private, locked, purged and large enough."""

import fcntl
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from trio_adapter.causes.errors import SetupError
from trio_adapter.logs import log, type_of
from trio_adapter.settings import Settings
from trio_adapter.spool.disk import FOLDER_PATTERN, DiskSpool, can_write_in, remove_folder
from trio_adapter.units import MIB


@contextmanager
def open_spool(settings: Settings) -> Iterator[DiskSpool]:
    root = settings.adapter_spool_root
    with ExitStack() as stack:
        with naming_the_variable(root):
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            require_trusted_owner(root)
            # The lock is on the folder itself: it leaves no file, and dies with the process.
            descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _purge(root)
            _make_private(root)
            require_room(settings, root, shutil.disk_usage(root).free)
        yield DiskSpool(root)


@contextmanager
def naming_the_variable(root: Path) -> Iterator[None]:
    try:
        yield
    except BlockingIOError:
        raise SetupError(f"DOCLING_ADAPTER_SPOOL_ROOT: another adapter is using {root}") from None
    except OSError as error:
        raise SetupError(f"DOCLING_ADAPTER_SPOOL_ROOT: {root}: {error.strerror}") from None


def require_trusted_owner(root: Path) -> None:
    # In a shared /tmp, someone else may have put a folder or a link there first.
    if not {root.lstat().st_uid, root.stat().st_uid} <= {0, os.geteuid()}:
        raise SetupError(f"DOCLING_ADAPTER_SPOOL_ROOT: {root} belongs to another user")


def require_room(settings: Settings, root: Path, free: int) -> None:
    if free < settings.spool_needed:
        raise SetupError(
            f"DOCLING_ADAPTER_SPOOL_ROOT: {root} has {free // MIB} MiB free and the limits need"
            f" {-(-settings.spool_needed // MIB)} MiB. Give it more (in compose,"
            " DOCLING_ADAPTER_TMPFS_SIZE), or lower DOCLING_ADAPTER_MAX_JOBS,"
            " DOCLING_MAX_FILE_SIZE or DOCLING_ADAPTER_MAX_RESULT_BYTES"
        )
    if not can_write_in(root):
        raise SetupError(f"DOCLING_ADAPTER_SPOOL_ROOT: {root} is not writable")


def bytes_held_by_jobs(root: Path) -> int:
    held = 0
    for file in root.glob(f"{FOLDER_PATTERN}/*"):
        with suppress(FileNotFoundError):  # a running adapter has just deleted it
            held += file.stat().st_size
    return held


def _purge(root: Path) -> None:
    for leftover in root.glob(FOLDER_PATTERN):
        try:
            remove_folder(str(leftover))
        except OSError as error:
            log.error("a leftover job folder cannot be deleted: %s", type_of(error))


def _make_private(root: Path) -> None:
    """A folder that serves others too keeps its mode. Each job's folder is private anyway."""
    status = root.stat()
    is_shared = status.st_mode & stat.S_ISVTX or any(root.iterdir())
    if status.st_uid == os.geteuid() and not is_shared:
        root.chmod(0o700)
