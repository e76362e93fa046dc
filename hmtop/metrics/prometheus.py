"""Prometheus's query API."""

import json
from pathlib import Path
from typing import Generic, TypeVar

import httpx
import msgspec
from msgspec import Struct

from hmtop.errors import HmtopError
from hmtop.inputs.http import Http
from hmtop.text import MIB

MAX_REPLY = 128 * MIB

T = TypeVar("T")


class Point(Struct, gc=False):
    """One series at one moment."""

    metric: dict[str, str]
    value: tuple[float, float]


class Curve(Struct, gc=False):
    """One series over a range."""

    metric: dict[str, str]
    values: list[tuple[float, float]]


class _Data(Struct, Generic[T]):
    result: list[T]


class _Reply(Struct, Generic[T]):
    data: _Data[T] | None = None
    error: str = ""


# Not strict, since Prometheus sends numbers as strings.
_points = msgspec.json.Decoder(_Reply[Point], strict=False)
_curves = msgspec.json.Decoder(_Reply[Curve], strict=False)


def quoted(text: str) -> str:
    """A PromQL string."""
    return json.dumps(text, ensure_ascii=False)


class Prometheus(Http):
    """Every failure is an HmtopError. A user and password in the URL are sent, and never shown."""

    def __init__(self, url: str, ca_cert: Path | None = None) -> None:
        address = _address(url)
        self.label = str(address.copy_with(userinfo=b"")).rstrip("/")
        super().__init__(MAX_REPLY, "Use a Prometheus that scrapes fewer nodes", ca_cert)
        self._api = f"{str(address).rstrip('/')}/api/v1/"

    def at(self, query: str, t: float | None) -> list[Point]:
        """None is the server's own present."""
        return self._ask("query", {"query": query} | ({} if t is None else {"time": f"{t:.3f}"}), _points)

    def over(self, query: str, start: float, end: float, step: int) -> list[Curve]:
        form = {"query": query, "start": f"{start:.3f}", "end": f"{end:.3f}", "step": str(step)}
        return self._ask("query_range", form, _curves)

    def _ask(self, endpoint: str, form: dict[str, str], decoder: msgspec.json.Decoder[_Reply[T]]) -> list[T]:
        status, _, body = self.fetch(httpx.URL(self._api + endpoint), self.label, form)
        try:
            reply = decoder.decode(body)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            reply = _Reply()
        if reply.data is not None:
            return reply.data.result
        if status in (401, 403):
            raise HmtopError(self.label, f"HTTP {status}", "Give a login as https://USER:PASSWORD@HOST")
        if reply.error:
            raise HmtopError(self.label, f"query failed: {reply.error[:200]}", "Check the server's limits")
        cause = f"the reply (HTTP {status}) is not from Prometheus's query API"
        raise HmtopError(self.label, cause, "Give the address of Prometheus itself, not of an exporter")


def _address(url: str) -> httpx.URL:
    """Also takes HOST:PORT, or what a browser shows on Prometheus's own pages."""
    try:
        address = httpx.URL(url.strip() if "://" in url else f"http://{url.strip()}")
        address.host.encode("idna")
    except (httpx.InvalidURL, UnicodeError):
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or (address.port or 0) > 65535:
        raise HmtopError("--prometheus", "not a web address", "Write it like http://prometheus:9090")
    path = address.path.rstrip("/").removesuffix("/graph").removesuffix("/query").removesuffix("/api/v1")
    return address.copy_with(path=path or "/", query=None, fragment=None)
