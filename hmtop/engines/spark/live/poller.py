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


class Subscription:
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


class DriverPoller:
    def __init__(self) -> None:
        self._subscriptions: list[Subscription] = []
        self._described: dict[str, Description] = {}
        self._wake = threading.Event()
        self._lock = threading.Lock()
        self._running = False

    def add(self, subscription: Subscription) -> None:
        with self._lock:
            self._subscriptions.append(subscription)
            self._wake.set()
            if not self._running:
                self._running = True
                threading.Thread(target=self._run, name="spark-rest", daemon=True).start()

    def remove(self, subscription: Subscription) -> None:
        with self._lock:
            self._subscriptions.remove(subscription)

    def _run(self) -> None:
        # Redirects are not followed: YARN's lead to its proxy, and any other could lead anywhere.
        with contextlib.closing(Http(_MAX_REPLY, "", timeout=_TIMEOUT, proxied=False)) as client:
            while subscriptions := self._current():
                self._round(client, subscriptions)
                self._wake.wait(PERIOD)

    def _current(self) -> list[Subscription]:
        with self._lock:
            self._wake.clear()
            self._running = bool(self._subscriptions)
            return list(self._subscriptions)

    def _round(self, client: Http, subscriptions: Sequence[Subscription]) -> None:
        sockets = functools.cache(_sockets)
        report = functools.cache(functools.partial(self._report, client))
        for subscription in subscriptions:
            if time.monotonic() >= subscription.due:
                urls = [subscription.url] if subscription.url else _candidates(subscription, sockets)
                answers = ((url, report(url)) for url in urls)
                own = (
                    (url, told)
                    for url, told in answers
                    if told and subscription.application in ("", told.application.id)
                )
                subscription.url, answer = next(own, (None, None))
                subscription.report = answer or subscription.report
                # A driver that is starting soon answers. One without a UI never does.
                subscription.misses = 0 if answer else subscription.misses + 1
                subscription.due = time.monotonic() + min(
                    subscription.misses // 4 * subscription.misses, _LONGEST_WAIT
                )
            subscription.asked = True
        in_use = {subscription.url for subscription in subscriptions}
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


def _candidates(subscription: Subscription, sockets: Callable[[], Sequence[Any]]) -> list[str]:
    port = subscription.driver_port
    pid = subscription.pid if port is None else locating.driver_pid(subscription.pid, port, sockets())
    if pid and (driver := locating.local_driver(pid, subscription.uid, subscription.application, sockets())):
        subscription.name = driver.name
        if driver.urls:
            return driver.urls
    given = os.environ.get(UI_VARIABLE, "").replace(",", " ").split() if subscription.application else []
    return [url.rstrip("/") if "://" in url else f"http://{url}" for url in given]


def _get(client: Http, root: str, path: str) -> bytes:
    reply = client.fetch(root + path, "the driver")
    if reply.status != 200:
        raise ValueError(reply.status)
    return reply.body


POLLER = DriverPoller()
