"""The address and login of an agent that the user names."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from hmtop.errors import HmtopError
from hmtop.inputs.location import one_file
from hmtop.inputs.source import decoded

MAX_CREDENTIALS = 64 << 10
USER_VARIABLE, PASSWORD_VARIABLE = "HMTOP_JMX_USER", "HMTOP_JMX_PASSWORD"
CREDENTIALS_REMEDY = (
    f"Put `USER PASSWORD` on one line of the file that --jmx-credentials names, "
    f"or set {USER_VARIABLE} and {PASSWORD_VARIABLE}"
)

_URL = re.compile(r"service:jmx:rmi://[^/]*/jndi/rmi://([^/]+)/jmxrmi", re.IGNORECASE)
_ADDRESS = re.compile(r"(?:\[([0-9A-Fa-f:.]{2,45})\]|([\w.-]{1,253})):(\d{1,5})", re.ASCII)
_ENTRY = re.compile(r"([^\s=:]+)(?:\s*[=:]\s*|\s+)(\S.*)")
_USER_KEYS = ("user", "username", USER_VARIABLE.lower())
_PASSWORD_KEYS = ("password", PASSWORD_VARIABLE.lower())


@dataclass(frozen=True)
class Remote:
    address: str
    host: str
    port: int
    login: tuple[str, str] | None = field(default=None, repr=False)


def remote_from(text: str, credentials: str | Path | None) -> Remote:
    url = _URL.fullmatch(text.strip())
    address = url[1] if url else text.strip()
    found = _ADDRESS.fullmatch(address)
    if not found or not 0 < int(found[3]) < 65536:
        # Not echoed: it may be user:password@host.
        raise HmtopError(
            "--jmx", "that is not HOST:PORT", "Write it like node17:9010, without a user or password"
        )
    return Remote(address, found[1] or found[2], int(found[3]), _login(credentials))


def _login(credentials: str | Path | None) -> tuple[str, str] | None:
    if credentials:
        return parse_login(decoded(one_file(credentials).read(MAX_CREDENTIALS)), credentials)
    user, password = os.environ.get(USER_VARIABLE), os.environ.get(PASSWORD_VARIABLE)
    if user and password:
        return user, password
    if user or password:
        raise HmtopError(PASSWORD_VARIABLE if user else USER_VARIABLE, "not set", "Set both or neither")
    return None


def parse_login(text: str, where: object) -> tuple[str, str]:
    """A line of a jmxremote.password file, or `user=` and `password=` lines. No message quotes the file."""
    lines = [line for whole in text.splitlines() if (line := whole.strip()) and line[0] not in "#!"]
    entries = [(found[1], found[2]) for line in lines if (found := _ENTRY.fullmatch(line))]
    if len(lines) == len(entries) == 1:
        return entries[0]
    user, password = (
        next((value for key, value in entries if key.lower() in keys), None)
        for keys in (_USER_KEYS, _PASSWORD_KEYS)
    )
    if user and password and len(lines) == 2:
        return user, password
    cause = f"{len(lines)} lines where one login is expected" if len(lines) > 1 else "no user and password"
    raise HmtopError(where, cause, CREDENTIALS_REMEDY)
