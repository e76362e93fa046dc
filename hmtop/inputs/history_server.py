"""Event logs from a Spark history server, each application's as one zip."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlencode

import msgspec
from msgspec import Struct

from hmtop.errors import HmtopError, UnreachableError
from hmtop.inputs import progress
from hmtop.inputs.http import BrokenReplyError, Http
from hmtop.inputs.source import Source
from hmtop.inputs.spool import spooled
from hmtop.redaction import redact
from hmtop.text import MIB, warn

TOKEN_VARIABLE = "HMTOP_SPARK_TOKEN"
PAGE = 1000
MAX_APPLICATIONS = 100_000
_TRIES = 3
_ADDRESS = re.compile(
    r"(.+?://[^?#]+?)(?:/(?:history|api/v1/applications)/([^/?#]+)(?:/(\d+)(?![^/?#]))?[^?#]*"
    r"|/api/v1(?:/applications)?|/history)?/*(?:[?#].*)?",
    re.DOTALL,
)


class _Attempt(Struct, rename="camel"):
    end_time: str = ""
    last_updated_epoch: int = 0
    completed: bool = False


class _Application(Struct):
    id: str
    name: str = ""
    attempts: list[_Attempt] = []


class ListedApplication(NamedTuple):
    address: str
    """Of its page, with any login."""
    name: str
    updated: float | None
    """None while it runs."""


def applications_at(url: str, ca_cert: Path | None) -> list[ListedApplication] | None:
    """None for the page of one."""
    if not (address := _ADDRESS.fullmatch(url)) or address[2]:
        return None
    with closing(_Server(address[1], ca_cert)) as server:
        return [
            ListedApplication(
                f"{address[1]}/history/{quote(each.id, safe='')}",
                each.name,
                max((attempt.last_updated_epoch / 1000 for attempt in each.attempts), default=0) or None
                if all(attempt.completed for attempt in each.attempts)
                else None,
            )
            for each in server.applications()
        ]


def logs_at(url: str, job: str | None, ca_cert: Path | None) -> list[Source]:
    """Of the application whose page it is, or else of those whose ID or name holds `job`."""
    if not (address := _ADDRESS.fullmatch(url)):
        raise HmtopError(url, "no host is named", "Write it like http://history:18080")
    with closing(_Server(address[1], ca_cert)) as server:
        wanted = [address[2]] if address[2] else server.matching(job)
        found = [log for each in wanted if (log := server.download(each, address[3]))]
    if not found:
        name = address[2] or job
        cause = f"it has no application {name!r}" if name else "it has no application"
        raise HmtopError(server.name, cause, "Give --job an ID or a name that its first page lists")
    if missing := len(wanted) - len(found):
        warn(f"{server.name}: the logs of {missing} of {len(wanted)} applications are gone")
    return found


class _Server:
    def __init__(self, base: str, ca_cert: Path | None) -> None:
        self.name, self._api = redact(base), f"{base}/api/v1/applications"
        token = os.environ.get(TOKEN_VARIABLE, "").strip().removeprefix("Bearer ")
        if not re.fullmatch(r"[!-~]*", token):
            raise HmtopError(TOKEN_VARIABLE, "it holds a space or a line break", "Set it to the token alone")
        self._http = Http(64 * MIB, "Give --job an application's ID", ca_cert, token=token)
        self.close = self._http.close

    def matching(self, job: str | None) -> list[str]:
        if job and re.fullmatch(r"[\w-]+", job):
            status = self._http.fetch(f"{self._api}/{job}", self.name).status
            if status == 200:
                return [job]
        text = (job or "").lower()
        return [
            each.id for each in self.applications() if text in each.id.lower() or text in each.name.lower()
        ]

    def applications(self) -> Iterable[_Application]:
        return {each.id: each for state in ("completed", "running") for each in self._listed(state)}.values()

    def download(self, application: str, attempt: str | None) -> Source | None:
        url = "/".join(filter(None, (self._api, quote(application, safe=""), attempt, "logs")))
        for left in reversed(range(_TRIES)):
            try:
                with self._http.stream(url, self.name) as (status, chunks):
                    if status == 404:
                        return None
                    self._require_ok(status)
                    opener, size = spooled(self.name, self._zip(application, chunks))
                    return Source(f"{self.name}/{application.replace('/', '_')}", opener, size)
            except BrokenReplyError:
                if not left:
                    raise
        return None

    def _zip(self, application: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
        done = 0
        with progress.shown(application, None) as advance:
            for chunk in chunks:
                if not done and not chunk.startswith(b"P"):
                    raise self._stranger()
                advance(done := done + len(chunk))
                yield chunk

    def _listed(self, status: str) -> Iterator[_Application]:
        """The API has no offset. It lists the latest to end first, so a page starts where the last ended."""
        seen, limit, until = set[str](), PAGE, dict[str, str]()
        while max(len(seen), limit) <= MAX_APPLICATIONS:
            query = urlencode({"status": status, "limit": limit} | until)
            reply = self._http.fetch(f"{self._api}?{query}", self.name)
            self._require_ok(reply.status)
            try:
                page = msgspec.json.decode(reply.body, type=list[_Application])
            except (ValueError, RecursionError) as error:
                raise self._stranger() from error
            fresh = [each for each in page if each.id not in seen]
            seen.update(each.id for each in fresh)
            yield from fresh
            if fresh and status == "completed" and page[-1].attempts and page[-1].attempts[0].end_time:
                until = {"maxEndDate": page[-1].attempts[0].end_time}
            elif len(page) < limit:
                return
            else:  # a whole page ended in one millisecond, or has not ended
                limit *= 2
        cause = f"it lists more than the limit of {MAX_APPLICATIONS:,} applications"
        raise HmtopError(self.name, cause, "Give --job an application's ID")

    def _require_ok(self, status: int) -> None:
        if status in (401, 403):
            remedy = f"Put a bearer token in {TOKEN_VARIABLE}, or USER:PASSWORD@ before the host"
            raise UnreachableError(self.name, f"it refuses access (HTTP {status})", remedy)
        if 300 <= status < 400:
            remedy = f"Give the address that a browser ends at. To log in, set {TOKEN_VARIABLE}"
            raise UnreachableError(self.name, f"it redirects (HTTP {status})", remedy)
        if status != 200:
            raise self._stranger(f" (HTTP {status})")

    def _stranger(self, detail: str = "") -> HmtopError:
        remedy = "Check that it is well, and give its own address, often on port 18080"
        return UnreachableError(self.name, f"it does not answer as a Spark history server{detail}", remedy)
