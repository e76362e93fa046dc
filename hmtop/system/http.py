"""The one HTTP client. It bounds each reply's size and time, and every failure is an HmtopError."""

import ssl
import time
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import httpx

from hmtop.errors import HmtopError
from hmtop.text import size

TIMEOUT = 15.0
"""Seconds of silence. A whole reply may take four times as long."""
_MAX_COOKIES = 200


class UnreachableError(HmtopError):
    """Nothing usable answers at this address, whatever is asked."""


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
            headers={"Accept": "application/json", "Accept-Encoding": "gzip"},
        )

    def fetch(self, url: httpx.URL | str, service: str, form: Mapping[str, str] | None = None) -> Response:
        """`service` names it in errors."""
        if len(self._client.cookies) > _MAX_COOKIES:  # a secure proxy sets one for each application
            self._client.cookies.clear()
        try:
            with self._client.stream("POST" if form else "GET", url, data=form) as response:
                return Response(response.status_code, response.headers, self._read(response, service))
        except httpx.TimeoutException as error:
            raise UnreachableError(
                service, f"gave no answer within {self._timeout:g} s", "Try again later"
            ) from error
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, zlib.error) as error:
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            cause = "its certificate is not trusted" if untrusted else f"cannot be reached ({error})"
            remedy = "Name its CA with --ca-cert" if untrusted else "Check the address, and that it runs"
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

    def close(self) -> None:
        self._client.close()
