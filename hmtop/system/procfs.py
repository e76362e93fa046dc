"""One process and its files, seen through /proc: from any namespace, and safely as root."""

import contextlib
import errno
import functools
import os
import stat
from pathlib import Path
from typing import NamedTuple

import psutil


class Stat(NamedTuple):
    name: str
    state: str
    parent: int
    threads: int
    started: float
    """Seconds after boot."""
    session: int = 0


def read_small(path: str) -> bytes:
    """A file of /proc that fits one read. Called for every process and thread, hence no buffering."""
    fd = os.open(path, os.O_RDONLY | os.O_CLOEXEC)
    try:
        return os.read(fd, 8192)
    finally:
        os.close(fd)


def read_stat(pid: int) -> Stat:
    head, _, tail = read_small(f"/proc/{pid}/stat").rpartition(b") ")
    fields = tail.split(b" ", 20)
    if len(fields) < 20:
        raise ProcessLookupError(pid)
    name = head.partition(b"(")[2].decode("utf-8", "replace")
    started = int(fields[19]) / os.sysconf("SC_CLK_TCK")
    return Stat(name, fields[0].decode(), int(fields[1]), int(fields[17]), started, int(fields[3]))


def bytes_read(pid: int) -> int | None:
    """None where the kernel does not count them, or does not tell this user."""
    with contextlib.suppress(OSError):
        return int(read_small(f"/proc/{pid}/io").split()[1])
    return None


def start_time(pid: int) -> float:
    """In epoch seconds. With the host and the PID, it identifies a process."""
    return round(_boot_time() + read_stat(pid).started, 2)


@functools.cache
def _boot_time() -> float:
    return psutil.boot_time()  # kept, since it moves when the clock is set


def parse_statm(data: bytes) -> tuple[int, int]:
    """RSS and virtual size."""
    vsize, rss, _ = data.split(b" ", 2)
    page = os.sysconf("SC_PAGE_SIZE")
    return int(rss) * page, int(vsize) * page


class Process:
    """Raises OSError when the process is gone or out of reach."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        status = self.status()
        self.uid = int(status["Uid"].split()[1])
        self.gid = int(status["Gid"].split()[1])
        self.nspid = int(status.get("NSpid", str(pid)).split()[-1])
        """Its PID as it sees it."""

    def status(self) -> dict[str, str]:
        lines = Path(f"/proc/{self.pid}/status").read_bytes().decode("utf-8", "replace").split("\n")
        return {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}

    def path(self, path: str) -> str:
        """What the process means by `path`, as we can reach it."""
        return f"/proc/{self.pid}/root{path}" if path.startswith("/") else f"/proc/{self.pid}/cwd/{path}"

    def open(self, path: str) -> int:
        """A read-only descriptor of one of the process's files."""
        return self.open_own(self.path(path))

    def open_own(self, path: str) -> int:
        """The task's owner can point any path at a pipe, a device or somebody else's file.

        So the target is pinned without being opened, and opened only if it is a plain file of that owner's.
        """
        pinned = os.open(path, os.O_PATH | os.O_CLOEXEC)
        try:
            found = os.fstat(pinned)
            if not stat.S_ISREG(found.st_mode):
                raise OSError(errno.EINVAL, "not a regular file", path)
            if self.uid not in (found.st_uid, os.geteuid()):
                raise PermissionError(errno.EACCES, "it does not belong to the JVM's user", path)
            return os.open(f"/proc/self/fd/{pinned}", os.O_RDONLY | os.O_NONBLOCK | os.O_CLOEXEC)
        finally:
            os.close(pinned)

    def read(self, path: str, limit: int) -> bytes:
        with os.fdopen(self.open(path), "rb") as file:
            data = file.read(limit + 1) or b""
        if len(data) > limit:
            raise OSError(errno.EFBIG, f"larger than {limit:,} bytes", path)
        return data

    def mapped_files(self) -> set[str]:
        lines = os.fsdecode(Path(f"/proc/{self.pid}/maps").read_bytes()).split("\n")
        return {line[line.index(" /") + 1 :] for line in lines if " /" in line}

    def outputs(self) -> list[str]:
        """Its standard error and output, which may be files, or one file."""
        return list(
            {os.path.realpath(link): link for link in (f"/proc/{self.pid}/fd/{fd}" for fd in (2, 1))}.values()
        )

    def open_files(self) -> list[str]:
        paths = []
        for link in Path(f"/proc/{self.pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                paths.append(os.readlink(link))  # noqa: PTH115 - sockets and pipes are no paths
        return paths

    def is_jvm(self) -> bool:
        return any("/libjvm.so" in path for path in self.mapped_files())
