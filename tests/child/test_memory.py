"""How much memory there is to share."""

import resource

import psutil
import pytest

from trio_adapter.child.memory import allowed, taken_by
from trio_adapter.units import MIB

V1 = "memory.limit_in_bytes"


@pytest.mark.parametrize(
    ("membership", "limits"),
    [
        ("0::/", {"memory.max": 800 * MIB}),
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": 800 * MIB}),
        ("0::/a/b", {"a/b/memory.max": 800 * MIB, "a/memory.max": 900 * MIB}),
        ("5:cpu:/b\n4:memory:/a\n0::/", {f"memory/a/{V1}": 800 * MIB, f"memory/b/{V1}": MIB}),
        ("4:memory:/docker/unseen", {f"memory/{V1}": 800 * MIB}),
    ],
)
def test_the_tightest_limit_counts(tmp_path, membership, limits):
    files = {f"sys/fs/cgroup/{name}": limit for name, limit in limits.items()}
    for name, content in (files | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert allowed(tmp_path) == 800 * MIB


def test_without_a_cgroup_the_limit_is_the_machines_or_the_process_own(tmp_path, monkeypatch):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (resource.RLIM_INFINITY,) * 2)
    assert allowed(tmp_path) == psutil.virtual_memory().total
    monkeypatch.setattr(resource, "getrlimit", lambda _: (800 * MIB, 900 * MIB))
    assert allowed(tmp_path) == 800 * MIB


def test_a_process_that_does_not_exist_takes_nothing():
    assert taken_by(2**31) == 0
