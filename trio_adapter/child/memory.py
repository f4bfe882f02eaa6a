"""How much memory there is for the adapter and its children, and how much one has taken."""

import os
import re
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath


def allowed(root: Path = Path("/")) -> int:
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([physical, *_cgroup_limits(root), *_resource_limits()])


def taken_by(pid: int) -> int:
    """Bytes in RAM or in swap. Zero for a process that has ended, and where there is no /proc."""
    try:
        with open(f"/proc/{pid}/status", "rb") as status:  # noqa: PTH123  # pathlib interns names
            sizes = re.findall(rb"^Vm(?:RSS|Swap):\s*(\d+) kB", status.read(), re.MULTILINE)
    except OSError:
        return 0
    return 1024 * sum(map(int, sizes))


def _resource_limits() -> Iterator[int]:
    for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            yield limit


def _cgroup_limits(root: Path) -> Iterator[int]:
    """Those of this process's group and of the groups above it, in cgroup v2 or v1.

    A container sees its own group at the top, whatever path /proc gives for it.
    """
    try:
        memberships = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for membership in memberships:
        _, controllers, path = membership.split(":", 2)
        if not controllers:
            top, name = root / "sys/fs/cgroup", "memory.max"
        elif "memory" in controllers.split(","):
            top, name = root / "sys/fs/cgroup/memory", "memory.limit_in_bytes"
        else:
            continue
        group = PurePosixPath(path.lstrip("/"))
        for level in (group, *group.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                yield int((top / level / name).read_text())
