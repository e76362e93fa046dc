"""A running application, from the page that the plugin adds to its driver's UI."""

import queue
import re
import threading
import time
from collections.abc import Iterator
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hmtop.diagnosis.facts import memory_failure
from hmtop.engines.spark import keys
from hmtop.engines.spark.live.rest import Description, read_description
from hmtop.engines.spark.names import DRIVER, EXECUTOR, attempt_name, identifier
from hmtop.engines.spark.plugin import rows
from hmtop.engines.spark.plugin.observed import BatchDecoder, described
from hmtop.engines.spark.state import MAX_STATEFUL, Reading
from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.events.base import Amount, jvm_key
from hmtop.events.jvm import Attempt, Exit, Jvm, Notice, Role
from hmtop.system.yarn.addresses import web_address
from hmtop.system.yarn.client import Client, NotFoundError

_PAGES = (
    r"/(?:jobs(?:/job)?|stages(?:/stage|/pool)?|storage(?:/rdd)?|environment|executors(?:/threadDump)?"
    r"|SQL(?:/execution)?|[Ss]treaming\w*(?:/statistics|/batch)?|api/v1/applications(?:/.*)?)/?$"
)
_PAUSE = 0.1
"""Seconds between questions. The driver holds each back a while, unless it has news."""
_RETRY = 0.5
_PATIENCE = 3.0
"""Seconds of refusals after which there is no application. A driver that is only slow is waited for."""
_SKEW = 2.0


class _Page(Struct, rename="camel"):
    hmtop_version: int
    application: str = ""
    now: Amount = 0
    next: Amount = 0
    streams: list[Reading] = []
    hmtop_batches: msgspec.Raw = msgspec.Raw(b"[]")


def ui_address(text: str) -> str:
    """Of any page of the UI, or of the application's page at the ResourceManager."""
    web_address(text, "--spark", 4040)
    url = urlsplit(text.strip() if "://" in text else f"//{text.strip()}")
    origin = web_address(f"{url.scheme}://{url.netloc}" if url.scheme else url.netloc, "--spark", 4040)
    path = re.sub(r"/(?:cluster/app|proxy/redirect)/(?=application_)", "/proxy/", url.path)
    return origin + re.sub(_PAGES, "", path).rstrip("/")


class LiveApplication:
    def __init__(self, address: str, client: Client, awaited: bool, once: bool) -> None:
        self.address, self.ended = ui_address(address), False
        self._client, self._once, self._forgotten = client, once, 0
        self._application: Description | None = None
        self._next, self._offset = 0, 0.0
        self._jvms: dict[str, BatchDecoder] = {}
        self._streams: list[Reading] = []
        self._found: queue.SimpleQueue[list[Event] | None] = queue.SimpleQueue()
        self._told: dict[str, dict[object, Event]] = {}
        self._closed = threading.Event()
        until = time.monotonic() + _PATIENCE
        while not (awaited or self._application):
            try:
                self._found.put(self._ask())
            except HmtopError:
                if time.monotonic() > until:
                    client.close()
                    raise
                time.sleep(_RETRY)
        threading.Thread(target=self._run, name="spark-plugin", daemon=True).start()

    def _run(self) -> None:
        refused, notice = 0.0, ""
        try:
            while not self._closed.wait(_RETRY if notice else _PAUSE):
                asked, before = time.monotonic(), notice
                try:
                    self._found.put(self._ask())
                    refused, notice = 0, ""
                except HmtopError as error:
                    refused += _RETRY * (time.monotonic() - asked < _PATIENCE)
                    notice = str(error) if self._application or not self._forgotten else notice
                if refused > _PATIENCE and self._application:
                    self._found.put(self._forget())
                    notice = (
                        f"{self.address} no longer answers: its application has ended, or the way is closed."
                    )
                if notice != before:
                    self._found.put([Notice(time.time(), "spark", notice)])
                if self._forgotten and self._once:
                    return
        finally:
            self._client.close()
            self._found.put(None)

    def _forget(self) -> list[Event]:
        running = [jvm for jvm in self._jvms.values() if not jvm.ended]
        self._application, self._next, self._jvms = None, 0, {}
        self._forgotten += 1
        return [event for jvm in running for event in (*jvm.closing(), Exit(jvm.t, jvm.jvm.jvm))]

    def _get(self, path: str, **params: object) -> bytes:
        try:
            return msgspec.json.encode(self._client.get(self.address, path, params))
        except HmtopError as error:
            if isinstance(error.__cause__, msgspec.DecodeError):  # a page for people
                raise NotFoundError(self.address) from None
            raise

    def _ask(self) -> list[Event]:
        try:
            page = msgspec.json.decode(self._get("/hmtop/", since=self._next), type=_Page)
            if page.hmtop_version > rows.VERSION:
                raise HmtopError(self.address, rows.too_new(page.hmtop_version), "Upgrade hmtop")
            batches = msgspec.json.decode(page.hmtop_batches, type=list[rows.Batch])
            if not self._application and abs(skew := time.time() - page.now / 1000) > _SKEW:
                self._offset = skew
            self._application = self._application or read_description(
                lambda path: self._get(f"/api/v1/applications{path}")
            )
            if not self._application:
                raise NotFoundError(self.address)
        except (NotFoundError, msgspec.DecodeError, RecursionError):
            cause = "no running Spark application with hmtop's plugin answers here"
            remedy = (
                "Give the address of the driver's UI, and start the job with spark-submit $(hmtop plugin)"
            )
            raise HmtopError(self.address, cause, remedy) from None
        if page.application != self._application.id:
            return self._forget()
        self._next = page.next
        told = [event for batch in batches for event in self._events(batch, self._application)]
        return [*told, *self._states(page.streams)]

    def _states(self, streams: list[Reading]) -> Iterator[Event]:
        before, self._streams = self._streams, streams
        executors = [each for each in self._jvms.values() if each.jvm.role != "master" and not each.ended]
        for number, reading in enumerate(streams[:MAX_STATEFUL]):
            if before[number : number + 1] != [reading]:
                yield from (reading.fact(each.t, each.jvm.jvm, number, len(executors)) for each in executors)

    def _events(self, batch: rows.Batch, application: Description) -> Iterator[Event]:
        if batch.jvm and batch.id not in self._jvms and identifier(batch.id):
            yield from self._introduce(batch, batch.jvm, application)
        if not (observed := self._jvms.get(batch.id)):
            return
        key, exited, removed = observed.jvm.jvm, observed.ended, batch.removed is not None
        yield from observed.events(batch)
        if death := batch.removed and memory_failure(batch.removed, "spark"):
            yield replace(death.fact, t=observed.t, jvm=key)
        if not exited and (observed.ended or removed):
            yield from observed.closing(cut_short=bool(death))
            yield Exit(observed.t, key)
        if removed:
            del self._jvms[batch.id]

    def _introduce(self, batch: rows.Batch, told: rows.Description, application: Description) -> list[Event]:
        local, host = (
            application.settings.get(keys.MASTER.name) == "local",
            identifier(told.host) or "unknown",
        )
        role: Role = "task" if batch.id != DRIVER else "local" if local else "master"
        key = jvm_key(host, told.pid, told.started / 1000) + (
            f"+{self._forgotten}" if self._forgotten else ""
        )
        jvm = described(Jvm(0, key, host, None, 0, role, engine="spark"), told, [batch], self._offset)
        self._jvms[batch.id] = BatchDecoder(jvm, told.unified)
        name, kind = attempt_name(application.id, batch.id), DRIVER if role == "master" else EXECUTOR
        return [jvm, Attempt(jvm.t, key, name, kind, application.name, application.settings, application.id)]

    def poll(self) -> list[Event]:
        events: list[Event] = []
        while not self._found.empty():
            found = self._found.get()
            events += found or ()
            self.ended |= found is None
        for event in events:
            if isinstance(event, Exit):
                self._told.pop(event.jvm, None)
            elif isinstance(event, Jvm):
                self._told[event.jvm] = {Jvm: event}
            elif (told := self._told.get(getattr(event, "jvm", ""))) and not hasattr(event, "uptime"):
                told[getattr(event, "code", type(event))] = event
        return events

    def preamble(self) -> list[Event]:
        return [event for told in self._told.values() for event in told.values()]

    def close(self) -> None:
        """Does not wait for a request that hangs."""
        self._closed.set()
