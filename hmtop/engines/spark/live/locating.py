"""Finding a driver on this machine, and its UI, without trying any port that is not its own."""

import contextlib
import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import psutil

from hmtop.engines.spark.names import stated_by
from hmtop.jvm.command import parse_command
from hmtop.system.procfs import Process

_UI_PORT = 4040
_RETRIES = 16
"""spark.port.maxRetries"""
_LOG_HEAD = 256 << 10
_ANY = {"0.0.0.0": "127.0.0.1", "::": "127.0.0.1"}


class LocalDriver(NamedTuple):
    name: str
    urls: list[str]


def driver_pid(executor: int, port: int, sockets: Sequence[Any]) -> int | None:
    """The process at the other end of the executor's connection to that port."""
    ends = {
        (each.raddr, each.laddr)
        for each in sockets
        if each.pid == executor and each.raddr and each.raddr.port == port
    }
    return next((each.pid for each in sockets if (each.laddr, each.raddr) in ends and each.pid), None)


def local_driver(pid: int, uid: int, application: str, sockets: Sequence[Any]) -> LocalDriver | None:
    """Only one of the watched JVM's own user, who could ask it anything anyway."""
    try:
        process = Process(pid)
        stated = stated_by(parse_command(psutil.Process(pid).cmdline()[1:]))
    except (OSError, psutil.Error):
        return None
    if process.uid != uid:
        return None
    log = _log_head(process)
    first = stated.get("spark.ui.port", "")
    base = int(first) if first.isdecimal() and len(first) < 6 else _UI_PORT
    ports = {*range(base, base + _RETRIES + 1), *map(int, re.findall(r"'SparkUI' on port (\d{1,5})", log))}
    listening = (each.laddr for each in sockets if each.pid == pid and each.status == psutil.CONN_LISTEN)
    # A driver may run several applications in turn, and logs each one's name before its ID.
    before, found, _ = log.partition(application or "\0")
    named = re.findall(r"Submitted application: ([^\n\"]{1,200})", before)
    name = named[-1] if named and (found or len(log) < _LOG_HEAD) else stated.get("spark.app.name", "")[:200]
    return LocalDriver(name, [_url(*address) for address in listening if address.port in ports])


def _url(ip: str, port: int) -> str:
    host = _ANY.get(ip, ip).removeprefix("::ffff:")
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _log_head(process: Process) -> str:
    with contextlib.suppress(OSError), os.fdopen(process.open_own(f"/proc/{process.pid}/fd/2"), "rb") as log:
        return (log.read(_LOG_HEAD) or b"").decode("utf-8", "replace")
    return ""
