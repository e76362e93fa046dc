"""hmtop's end of a JMX child."""

import contextlib
import itertools
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import IO, NamedTuple, cast

import msgspec

from hmtop.errors import HmtopError
from hmtop.sources.jmx.java import prepare_java
from hmtop.sources.jmx.messages import MAX_LINE, Reply, Request, Setup

START_TIMEOUT = 60.0
LOOPBACK = "127.0.0.1"
_INHERITED = ("PATH", "HOME", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH")

Replies = queue.SimpleQueue[Reply | None]
"""None means that the child is gone."""


class TrustDomain(NamedTuple):
    """JVMs that may share a child: one that took it over would gain nothing that it did not have."""

    host: str
    user: tuple[int, int] | None
    network: int | None = None
    """The inode of a network namespace that is not ours."""
    remote: bool = False


class Bridge:
    def __init__(self, domain: TrustDomain, network: int | None) -> None:
        libjvm, jar = prepare_java()
        inherited = (*_INHERITED, "JAVA_TOOL_OPTIONS") if domain.remote else _INHERITED
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "hmtop.sources.jmx.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env={"MALLOC_ARENA_MAX": "2"} | {key: os.environ[key] for key in inherited if key in os.environ},
            pass_fds=() if network is None else (network,),
            start_new_session=True,  # away from the terminal, and from its Ctrl-C
        )
        self.alive = True
        self.numbers = itertools.count(1)
        self._input = cast(IO[bytes], self.process.stdin)
        self._lock = threading.Lock()
        self._writing = threading.Lock()
        self._waiting: dict[int, Replies] = {}
        self._ready = self._send(
            0, Setup(str(libjvm), str(jar), domain.host, domain.user, network, domain.remote)
        )
        threading.Thread(target=self._listen, name="jmx-bridge", daemon=True).start()

    def await_start(self) -> None:
        try:
            reply = self._ready.get(timeout=START_TIMEOUT)
        except queue.Empty:
            reply = None
        self._ready.put(reply)  # for the next to ask
        if reply is None or reply.failure:
            self.close()
            raise HmtopError(
                "JMX",
                f"hmtop's JMX process did not start{f' ({reply.text})' if reply else ''}",
                "Run `hmtop doctor`",
            )

    def send(self, request: Request) -> Replies:
        return self._send(request.id, request)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def _send(self, number: int, message: Setup | Request) -> Replies:
        replies = Replies()
        with self._lock:
            if not self.alive:
                replies.put(None)
                return replies
            self._waiting[number] = replies
        with self._writing, contextlib.suppress(OSError, ValueError):  # `_listen` reports the death
            self._input.write(msgspec.json.encode(message) + b"\n")
            self._input.flush()
        return replies

    def _listen(self) -> None:
        with cast(IO[bytes], self.process.stdout) as output, contextlib.suppress(ValueError, RecursionError):
            while line := output.readline(MAX_LINE):
                reply = msgspec.json.decode(line, type=Reply)
                if replies := self._waiting.pop(reply.id, None):
                    replies.put(reply)
        with self._lock:
            self.alive = False
        self.close()
        with self._writing, contextlib.suppress(OSError):
            self._input.close()
        for replies in self._waiting.values():
            replies.put(None)


class Bridges:
    """One child a trust domain, for as long as something uses it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._current: dict[TrustDomain, Bridge] = {}
        self._users: dict[Bridge, int] = {}
        self._closed = False

    @contextlib.contextmanager
    def using(self, domain: TrustDomain, network: int | None) -> Iterator[Bridge]:
        bridge = self._acquire(domain, network)
        try:
            bridge.await_start()
            yield bridge
        finally:
            self._release(bridge)

    def _acquire(self, domain: TrustDomain, network: int | None) -> Bridge:
        with self._lock:
            if self._closed:
                raise HmtopError("JMX", "hmtop is stopping", "Start it again")
            bridge = self._current.get(domain)
            if bridge is None or not bridge.alive:
                bridge = self._current[domain] = Bridge(domain, network)
            self._users[bridge] = self._users.get(bridge, 0) + 1
            return bridge

    def _release(self, bridge: Bridge) -> None:
        with self._lock:
            self._users[bridge] -= 1
            if self._users[bridge]:
                return
            del self._users[bridge]
            self._current = {domain: other for domain, other in self._current.items() if other is not bridge}
        bridge.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            bridges = list(self._users)
        for bridge in bridges:
            bridge.close()
