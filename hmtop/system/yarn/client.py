"""JSON over HTTP, with Hadoop's redirects and authentication. Every failure is an HmtopError.

It acknowledges a secure proxy's warning page, since it reads only JSON, and never follows a redirect from
HTTPS to HTTP.
"""

import getpass
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import httpx
import msgspec

from hmtop.errors import HmtopError, UnreachableError
from hmtop.inputs.http import TIMEOUT, Http, Response
from hmtop.text import MIB

MAX_REPLY = 64 * MIB
"""The list of a job's tasks takes about 250 bytes for each."""
MAX_REDIRECTS = 4


class NotFoundError(HmtopError):
    def __init__(self, where: str, moved_to: str | None = None) -> None:
        super().__init__(where, "has no such page", "Check the address")
        self.moved_to = moved_to
        """The page for people that the service offered instead."""


class Client(Http):
    def __init__(self, ca_cert: Path | None = None, kerberos: bool = False, timeout: float = TIMEOUT) -> None:
        remedy, auth = "Use the job's history file instead", _negotiate() if kerberos else None
        super().__init__(MAX_REPLY, remedy, ca_cert, timeout, auth)
        self._kerberos = kerberos
        self._identity = {} if kerberos else _own_name()

    def get(self, service: str, path: str, params: Mapping[str, Any] = {}) -> Any:
        params = {**self._identity, **params}
        url = httpx.URL(service + path).copy_merge_params(params)
        for _ in range(MAX_REDIRECTS + 1):
            reply = self.fetch(url, service)
            if target := _redirect(url, reply):
                # A standby names the active ResourceManager, and that may name a separate proxy.
                if (url.scheme, target.scheme) == ("https", "http"):
                    raise NotFoundError(service)
                if not target.path.endswith(path):
                    raise NotFoundError(service, str(target))
                url = target.copy_merge_params(params)
            elif reply.body.lstrip().startswith(b"<") and b"proxyapproved" in reply.body:
                # A secure proxy warns browsers off the scripts in another user's pages. JSON has none.
                url = url.copy_merge_params({"proxyapproved": "true"})
            else:
                return self._decode(reply, service)
        raise UnreachableError(service, "redirects in a circle", "Check that a ResourceManager is active")

    def _decode(self, reply: Response, service: str) -> Any:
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


def _redirect(url: httpx.URL, reply: Response) -> httpx.URL | None:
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
