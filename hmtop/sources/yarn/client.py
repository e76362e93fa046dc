"""JSON over HTTP, with Hadoop's redirects and authentication. Every failure is an HmtopError."""

import getpass
import os
import ssl
import time
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import msgspec

from hmtop.errors import HmtopError
from hmtop.text import MIB, size

MAX_REPLY = 64 * MIB
"""The list of a job's tasks takes about 250 bytes for each."""
MAX_REDIRECTS = 4
TIMEOUT = 15.0
"""Seconds of silence. A whole reply may take four times as long."""
_MAX_COOKIES = 200


class UnreachableError(HmtopError):
    """Nothing usable answers at this address, whatever is asked."""


class NotFoundError(HmtopError):
    def __init__(self, where: str, moved_to: str | None = None) -> None:
        super().__init__(where, "has no such page", "Check the address")
        self.moved_to = moved_to
        """The page for people that the service offered instead."""


class _Reply(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes


class Client:
    def __init__(self, ca_cert: Path | None = None, kerberos: bool = False, timeout: float = TIMEOUT) -> None:
        try:
            trust = ssl.create_default_context(cafile=ca_cert)
        except OSError as error:
            cause = "not a certificate" if isinstance(error, ssl.SSLError) else error.strerror or str(error)
            raise HmtopError(ca_cert, cause, "Name the CA's certificate, in PEM") from error
        self._kerberos = kerberos
        self._timeout = timeout
        self._identity = {} if kerberos else _own_name()
        self._http = httpx.Client(
            verify=trust,
            auth=_negotiate() if kerberos else None,
            timeout=httpx.Timeout(timeout, connect=min(timeout, 5)),
            headers={"Accept": "application/json", "Accept-Encoding": "identity"},
        )

    def get(self, service: str, path: str) -> Any:
        url = httpx.URL(service + path).copy_merge_params(self._identity)
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._fetch(url, service)
            if target := _redirect(url, reply):
                # A standby names the active ResourceManager, and that may name a separate proxy.
                if (url.scheme, target.scheme) == ("https", "http"):
                    raise NotFoundError(service)
                if not target.path.endswith(path):
                    raise NotFoundError(service, str(target))
                url = target.copy_merge_params(self._identity)
            elif reply.body.lstrip().startswith(b"<") and b"proxyapproved" in reply.body:
                # A secure proxy warns browsers off the scripts in another user's pages. JSON has none.
                url = url.copy_merge_params({"proxyapproved": "true"})
            else:
                return self._decode(reply, service)
        raise UnreachableError(service, "redirects in a circle", "Check that a ResourceManager is active")

    def close(self) -> None:
        self._http.close()

    def _fetch(self, url: httpx.URL, service: str) -> _Reply:
        if len(self._http.cookies) > _MAX_COOKIES:  # a secure proxy sets one for each application
            self._http.cookies.clear()
        try:
            with self._http.stream("GET", url) as response:
                return _Reply(response.status_code, response.headers, self._read(response, service))
        except httpx.TimeoutException as error:
            raise self._too_slow(service) from error
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            cause = "its certificate is not trusted" if untrusted else f"cannot be reached ({error})"
            remedy = "Name its CA with --ca-cert" if untrusted else "Check the address, and that it runs"
            raise UnreachableError(service, cause, remedy) from error

    def _read(self, response: httpx.Response, service: str) -> bytes:
        body, deadline = bytearray(), time.monotonic() + 4 * self._timeout
        for chunk in response.iter_raw():  # gzip was not asked for, and is unpacked without a limit
            body += chunk
            if len(body) > MAX_REPLY:
                cause = f"a reply is larger than the limit of {size(MAX_REPLY)}"
                raise HmtopError(service, cause, "Use the job's history file instead")
            if time.monotonic() > deadline:
                raise self._too_slow(service)
        return bytes(body)

    def _too_slow(self, service: str) -> HmtopError:
        return UnreachableError(service, f"gave no answer within {self._timeout:g} s", "Try again later")

    def _decode(self, reply: _Reply, service: str) -> Any:
        """An error's own text is not shown: it can quote the job's settings."""
        if reply.status == 404:
            raise NotFoundError(service)
        if reply.status == 401 and "negotiate" in reply.headers.get("www-authenticate", "").lower():
            remedy = "Get a ticket with kinit" if self._kerberos else "Run kinit, and add --kerberos"
            raise UnreachableError(service, "wants a Kerberos ticket", remedy)
        if reply.status in (401, 403):
            raise HmtopError(
                service, f"refuses access (HTTP {reply.status})", "Run as a user who may view the job"
            )
        if reply.status != 200:
            raise HmtopError(service, f"failed with HTTP {reply.status}", "Try again later")
        try:
            return msgspec.json.decode(reply.body.strip() or b"{}")
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise UnreachableError(
                service, "does not answer in JSON", "Give the address of its web page"
            ) from error


def _redirect(url: httpx.URL, reply: _Reply) -> httpx.URL | None:
    """Until 2.7 a standby answers 200 with `Refresh: 3; url=…`."""
    moved = reply.headers.get("location") if 300 <= reply.status < 400 else None
    target = moved or reply.headers.get("refresh", "").partition("url=")[2]
    try:
        return url.join(target) if target else None
    except (httpx.InvalidURL, ValueError):
        return None


def _own_name() -> dict[str, str]:
    """Without Kerberos, Hadoop takes the caller's word, as it does for its own command line."""
    try:
        return {"user.name": os.environ.get("HADOOP_USER_NAME") or getpass.getuser()}
    except (KeyError, OSError):
        return {}


def _negotiate() -> httpx.Auth:
    try:
        from httpx_gssapi import HTTPSPNEGOAuth
    except ImportError as error:
        remedy = "Install it with: pip install 'hmtop[kerberos]'"
        raise HmtopError("--kerberos", "needs the package httpx-gssapi", remedy) from error
    auth: httpx.Auth = HTTPSPNEGOAuth()
    return auth
