"""One thread that asks each driver about all of its JVMs here, so that sampling never waits for one."""

import contextlib
import functools
import os
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import psutil

from hmtop.engines.spark.live import locating
from hmtop.engines.spark.live.rest import Description, Report, read_description, read_report
from hmtop.errors import HmtopError
from hmtop.inputs.http import Http

UI_VARIABLE = "HMTOP_SPARK_UI"
"""`off`, or the addresses of drivers on other machines, with commas between them."""
PERIOD = 5.0
_TIMEOUT = 60.0
"""Generous, since hanging up on a busy driver leaves an error in its log."""
_MAX_REPLY = 32 << 20
_LONGEST_WAIT = 120.0


class Inquiry:
    """One JVM's standing question, and the latest answer."""

    def __init__(self, pid: int, uid: int, application: str, driver_port: int | None) -> None:
        """`driver_port` is None for the driver itself."""
        self.pid, self.uid, self.application, self.driver_port = pid, uid, application, driver_port
        self.name = ""
        self.report: Report | None = None
        self.asked = False
        self.url: str | None = None
        self.misses = 0
        self.due = 0.0


class Asker:
    def __init__(self) -> None:
        self._inquiries: list[Inquiry] = []
        self._described: dict[str, Description] = {}
        self._wake = threading.Event()
        self._lock = threading.Lock()
        self._running = False

    def add(self, inquiry: Inquiry) -> None:
        with self._lock:
            self._inquiries.append(inquiry)
            self._wake.set()
            if not self._running:
                self._running = True
                threading.Thread(target=self._run, name="spark-rest", daemon=True).start()

    def remove(self, inquiry: Inquiry) -> None:
        with self._lock:
            self._inquiries.remove(inquiry)

    def _run(self) -> None:
        # Redirects are not followed: YARN's lead to its proxy, and any other could lead anywhere.
        with contextlib.closing(Http(_MAX_REPLY, "", timeout=_TIMEOUT, proxied=False)) as client:
            while inquiries := self._current():
                self._round(client, inquiries)
                self._wake.wait(PERIOD)

    def _current(self) -> list[Inquiry]:
        with self._lock:
            self._wake.clear()
            self._running = bool(self._inquiries)
            return list(self._inquiries)

    def _round(self, client: Http, inquiries: Sequence[Inquiry]) -> None:
        sockets = functools.cache(_sockets)
        report = functools.cache(functools.partial(self._report, client))
        for inquiry in inquiries:
            if time.monotonic() >= inquiry.due:
                urls = [inquiry.url] if inquiry.url else _candidates(inquiry, sockets)
                answers = ((url, report(url)) for url in urls)
                own = (
                    (url, told)
                    for url, told in answers
                    if told and inquiry.application in ("", told.application.id)
                )
                inquiry.url, answer = next(own, (None, None))
                inquiry.report = answer or inquiry.report
                # A driver that is starting soon answers. One without a UI never does.
                inquiry.misses = 0 if answer else inquiry.misses + 1
                inquiry.due = time.monotonic() + min(inquiry.misses // 4 * inquiry.misses, _LONGEST_WAIT)
            inquiry.asked = True
        in_use = {inquiry.url for inquiry in inquiries}
        self._described = {url: known for url, known in self._described.items() if url in in_use}

    def _report(self, client: Http, url: str) -> Report | None:
        get = functools.partial(_get, client, f"{url}/api/v1/applications")
        with contextlib.suppress(HmtopError, msgspec.DecodeError, ValueError, RecursionError):
            if described := self._described.pop(url, None) or read_description(get):
                report = read_report(get, described)
                self._described[url] = described
                return report
        return None


def _sockets() -> Sequence[Any]:
    with contextlib.suppress(OSError, psutil.Error):
        return psutil.net_connections("tcp")
    return ()


def _candidates(inquiry: Inquiry, sockets: Callable[[], Sequence[Any]]) -> list[str]:
    port = inquiry.driver_port
    pid = inquiry.pid if port is None else locating.driver_pid(inquiry.pid, port, sockets())
    if pid and (driver := locating.local_driver(pid, inquiry.uid, inquiry.application, sockets())):
        inquiry.name = driver.name
        if driver.urls:
            return driver.urls
    given = os.environ.get(UI_VARIABLE, "").replace(",", " ").split() if inquiry.application else []
    return [url.rstrip("/") if "://" in url else f"http://{url}" for url in given]


def _get(client: Http, root: str, path: str) -> bytes:
    reply = client.fetch(root + path, "the driver")
    if reply.status != 200:
        raise ValueError(reply.status)
    return reply.body


ASKER = Asker()
