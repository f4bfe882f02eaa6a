"""A container engine for one test run: the machine's Docker, or else a Podman of the run's own."""

import ctypes
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from tests import ROOT
from tests.peers.adapter import eventually
from tests.real.images import BASE, make_base

CONTAINERS_CONF = """
[containers]
cgroups = "disabled"
default_ulimits = []
log_driver = "k8s-file"
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
[network]
network_backend = "netavark"
network_config_dir = "{folder}/networks"
"""
STORAGE_CONF = """
[storage]
driver = "overlay"
graphroot = "{folder}/storage"
runroot = "/run/containers/storage"
"""
# This is process 1 of its namespaces, so every container, mount and firewall rule ends with it.
SERVICE = """
set -e
ip link set lo up
mkdir -p /var/lib/containers
for place in /dev/shm /var/lib/containers; do mount -t tmpfs tmpfs $place; done
# The name servers' file may be a link into /run.
resolver=$(readlink -f /etc/resolv.conf) && servers=$(cat "$resolver")
mount -t tmpfs tmpfs /run
[ -e "$resolver" ] || { mkdir -p "${resolver%/*}" && echo "$servers" > "$resolver"; }
# crun refuses a machine that has both versions of cgroups mounted.
if mountpoint -q /sys/fs/cgroup/unified; then umount /sys/fs/cgroup/unified; fi
podman system service --time 0 "$DOCKER_HOST" &
# The input closes when the test ends, however it ends.
cat || true
"""
PODMAN_NEEDS = ["podman", "crun", "buildah", "mmdebstrap", "iptables", "ip", "unshare", "nsenter"]


@dataclass
class Engine:
    command: str
    compose: list
    environment: dict
    base_image: str

    def run(self, *arguments, **options):
        words = [str(word) for word in arguments]
        return subprocess.run(
            words, env=self.environment, capture_output=True, text=True, **options
        )

    def output(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()

    def __call__(self, *arguments):
        return self.output(self.command, *arguments)


def find_compose():
    for command in (
        ["docker", "compose"],
        ["docker-compose"],
        [ROOT / "build/compose/bin/docker-compose"],
    ):
        if shutil.which(command[0]):
            version = subprocess.run([*command, "version", "--short"], capture_output=True)
            if version.returncode == 0 and not version.stdout.startswith(b"1."):
                return [str(word) for word in command]
    return None


@contextmanager
def open_engine(folder, context):
    """`context` is the folder whose Dockerfile the engine must be able to build."""
    compose = find_compose() or pytest.fail("needs Compose 2.24 or later: see docs/testing.md")
    # Compose lets the shell's variables win over .env, so only the engine's own are passed on.
    kept = ("PATH", "HOME", "DOCKER_")
    environment = {name: value for name, value in os.environ.items() if name.startswith(kept)}
    info = shutil.which("docker") and subprocess.run(["docker", "info"], capture_output=True)
    if info and info.returncode == 0:
        yield Engine("docker", compose, environment, "python:3.13-slim")
    else:
        with _podman(folder, compose, environment, context) as engine:
            yield engine


@contextmanager
def _podman(folder, compose, environment, context):
    if missing := [name for name in PODMAN_NEEDS if not shutil.which(name)] or os.geteuid():
        pytest.fail(f"needs Docker, or root and {missing}: see docs/testing.md")
    socket = folder / "podman.sock"
    environment |= {
        "DOCKER_HOST": f"unix://{socket}",
        "BUILDAH_FORMAT": "docker",
        "BUILDAH_ISOLATION": "chroot",
    }
    for name, text in {
        "CONTAINERS_CONF": CONTAINERS_CONF,
        "CONTAINERS_STORAGE_CONF": STORAGE_CONF,
    }.items():
        (folder / name).write_text(text.format(folder=folder))
        environment[name] = str(folder / name)
    unshare = ["unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"]
    with (folder / "podman.log").open("w") as log:
        holder = subprocess.Popen(
            [*unshare, "sh", "-c", SERVICE],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
        )
    try:
        eventually(lambda: socket.exists() or holder.poll() is not None)
        assert holder.poll() is None, (folder / "podman.log").read_text()
        [first] = psutil.Process(holder.pid).children()
        inside = ["nsenter", "--target", first.pid, "--mount", "--pid"]
        local = Engine("podman", compose, environment, BASE)
        make_base(lambda *arguments: local.output(*inside, "buildah", *arguments))
        # Only this build reaches the package index. Later ones find its layers in the cache.
        local.output(
            *inside, "podman", "build", "--network=host", f"--build-arg=BASE_IMAGE={BASE}", context
        )
        remote = {"CONTAINER_HOST": environment["DOCKER_HOST"], "DOCKER_BUILDKIT": "0"}
        with _in_network_of(first.pid), _checking_health(local, [*inside, "--net", "podman"]):
            yield Engine("podman", compose, environment | remote, BASE)
    finally:
        holder.communicate()
        shutil.rmtree(folder / "storage", ignore_errors=True)


@contextmanager
def _in_network_of(pid):
    """Moves this thread, and what it starts, to where the containers publish their ports."""

    def enter(namespace):
        assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0

    with Path("/proc/self/ns/net").open() as home, Path(f"/proc/{pid}/ns/net").open() as theirs:
        enter(theirs)
        try:
            yield
        finally:
            enter(home)


@contextmanager
def _checking_health(engine, podman):
    """Podman leaves the timing of health checks to systemd, which is not in its namespaces."""
    done = threading.Event()

    def check():
        while not done.wait(2):
            starting = engine.run(*podman, "ps", "--quiet", "--filter", "health=starting")
            for container in starting.stdout.split():
                engine.run(*podman, "healthcheck", "run", container)

    thread = threading.Thread(target=check)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
