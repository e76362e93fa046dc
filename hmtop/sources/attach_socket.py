"""The socket on which a HotSpot JVM takes commands. `attach` decides when it may be used."""

import os
import socket
import stat
import struct
import time
from collections.abc import Sequence

from hmtop.errors import HmtopError
from hmtop.formats.histogram import MAX_BYTES
from hmtop.system.procfs import Process
from hmtop.text import duration, size

_MAX_ARGUMENT = 1024  # HotSpot's


class ForeignSocket(Exception):
    """Something else stands where the JVM's socket should be."""


class CommandFailed(HmtopError):
    """The JVM took the command and says that it failed."""


def exists(process: Process, tmp: int) -> bool:
    pinned = _pin(process, tmp)
    if pinned is not None:
        os.close(pinned)
    return pinned is not None


def connect(process: Process, tmp: int) -> socket.socket | None:
    """None if the JVM is not listening."""
    pinned = _pin(process, tmp)
    if pinned is None:
        return None
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.setblocking(False)  # a full backlog must not hold us
        _connect_as(connection, f"/proc/self/fd/{pinned}", process)
        peer, _, _ = struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        if peer != process.pid:
            raise ForeignSocket
    except ConnectionRefusedError:  # left by a killed JVM with the same PID
        connection.close()
        return None
    except BaseException:
        connection.close()
        raise
    finally:
        os.close(pinned)
    return connection


def _pin(process: Process, tmp: int) -> int | None:
    try:
        pinned = os.open(f".java_pid{process.nspid}", os.O_PATH | os.O_NOFOLLOW | os.O_CLOEXEC, dir_fd=tmp)
    except FileNotFoundError:
        return None
    found = os.fstat(pinned)
    if not stat.S_ISSOCK(found.st_mode) or found.st_uid != process.uid:
        os.close(pinned)
        raise ForeignSocket
    return pinned


def _connect_as(connection: socket.socket, path: str, process: Process) -> None:
    """JDK 8 turns root away. A socket keeps the identity that connected it, so a fork lends it the JVM's."""
    if (process.uid, process.gid) == (os.geteuid(), os.getegid()):
        connection.connect(path)
        return
    child = os.fork()
    if not child:
        code = 1
        try:
            # The real user stays root, so the JVM's user cannot stop or trace this copy of hmtop.
            os.setegid(process.gid)
            os.seteuid(process.uid)
            code = connection.connect_ex(path)
        finally:
            os._exit(code)
    if code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
        raise OSError(code, os.strerror(code))


def exchange(
    connection: socket.socket, pid: int, operation: str, arguments: Sequence[str], timeout: float
) -> str:
    """Version 1 of the protocol: five strings, answered by a status line and the output."""
    where = f"PID {pid}"
    words = [os.fsencode(word) for word in ("1", operation, *arguments, "", "", "")[:5]]
    if any(len(word) > _MAX_ARGUMENT for word in words):
        raise HmtopError(
            where, f"a JVM takes at most {_MAX_ARGUMENT} bytes an argument", "Use a shorter path"
        )
    try:
        connection.settimeout(timeout)
        connection.sendall(b"\0".join(words) + b"\0")
        reply = _receive(connection, where, time.monotonic() + timeout)
    except TimeoutError:
        cause = f"it did not answer within {duration(timeout)}"
        raise HmtopError(where, cause, "It may be in a long collection. Try again") from None
    status, _, output = reply.decode("utf-8", "replace").partition("\n")
    if not status:
        raise HmtopError(
            where, "it closed the connection without an answer", "Check that it is still running"
        )
    if status != "0":
        raise CommandFailed(where, output.strip()[:300] or f"error {status[:20]}", "See the JVM's stderr")
    return output


def _receive(connection: socket.socket, where: str, deadline: float) -> bytearray:
    reply = bytearray()
    while len(reply) <= MAX_BYTES:
        connection.settimeout(max(deadline - time.monotonic(), 0.001))
        if not (chunk := connection.recv(1 << 16)):
            return reply
        reply += chunk
    raise HmtopError(where, f"its answer is past the limit of {size(MAX_BYTES)}", "Use jcmd as its user")
