"""The one HTTP client. It bounds each reply's size and time, and every failure is an HmtopError."""

import ssl
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx

from hmtop.errors import HmtopError, UnreachableError
from hmtop.text import MIB, size

TIMEOUT = 15.0
"""Seconds of silence. A whole reply may take four times as long."""
_MAX_COOKIES = 200


class BrokenReplyError(UnreachableError):
    """The connection broke in the middle, so asking again may help."""


class Response(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes


class Http:
    def __init__(
        self,
        limit: int,
        too_large: str,
        ca_cert: Path | None = None,
        timeout: float = TIMEOUT,
        auth: httpx.Auth | None = None,
        proxied: bool = True,
        token: str = "",
    ) -> None:
        """`too_large` is the remedy for a reply of more than `limit` bytes."""
        try:
            trust = ssl.create_default_context(cafile=ca_cert)
        except OSError as error:
            cause = "not a certificate" if isinstance(error, ssl.SSLError) else error.strerror or str(error)
            raise HmtopError(ca_cert, cause, "Name the CA's certificate, in PEM") from error
        self._limit, self._too_large, self._timeout = limit, too_large, timeout
        self._client = httpx.Client(
            verify=trust,
            auth=auth,
            trust_env=proxied,
            timeout=httpx.Timeout(timeout, connect=min(timeout, 5)),
            headers={"Accept": "application/json", "Accept-Encoding": "gzip"}
            | ({"Authorization": f"Bearer {token}"} if token else {}),
        )

    def fetch(self, url: httpx.URL | str, service: str, form: Mapping[str, str] | None = None) -> Response:
        """`service` names it in errors."""
        if len(self._client.cookies) > _MAX_COOKIES:  # a secure proxy sets one for each application
            self._client.cookies.clear()
        with self._failures(service), self._client.stream("POST" if form else "GET", url, data=form) as reply:
            return Response(reply.status_code, reply.headers, self._read(reply, service))

    @contextmanager
    def stream(self, url: str, service: str) -> Iterator[tuple[int, Iterator[bytes]]]:
        """A download's status and chunks. It may be of any size, and take as long as it keeps coming."""
        headers = {"Accept": "*/*", "Accept-Encoding": "identity"}
        with self._failures(service), self._client.stream("GET", url, headers=headers) as reply:
            yield reply.status_code, reply.iter_raw(MIB // 4)

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _failures(self, service: str) -> Iterator[None]:
        try:
            yield
        except (httpx.ReadError, httpx.RemoteProtocolError) as error:
            cause = f"cannot be reached: the connection broke ({error})"
            raise BrokenReplyError(service, cause, "Check the address, and try again") from error
        except httpx.TimeoutException as error:
            raise UnreachableError(
                service, f"gave no answer within {self._timeout:g} s", "Try again later"
            ) from error
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, zlib.error) as error:
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            cause = "its certificate is not trusted" if untrusted else f"cannot be reached ({error})"
            remedy = (
                "Name its CA with --ca-cert or SSL_CERT_FILE"
                if untrusted
                else "Check the address, and that it runs"
            )
            raise UnreachableError(service, cause, remedy) from error

    def _read(self, response: httpx.Response, service: str) -> bytes:
        body, deadline = bytearray(), time.monotonic() + 4 * self._timeout
        # httpx would unpack a chunk without a limit.
        packed = zlib.decompressobj(31) if response.headers.get("content-encoding") == "gzip" else None
        for chunk in response.iter_raw():
            body += packed.decompress(chunk, self._limit + 1 - len(body)) if packed else chunk
            if len(body) > self._limit:
                raise HmtopError(
                    service, f"a reply is larger than the limit of {size(self._limit)}", self._too_large
                )
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("")
        return bytes(body)
