"""What hmtop and its JMX child say to each other, one JSON object a line."""

from typing import Literal

from msgspec import Struct

MAX_LINE = 48 << 20
"""The largest histogram, with room for JSON's escapes."""


class Setup(Struct, frozen=True):
    """The first line that the child reads."""

    libjvm: str
    jar: str
    host: str
    """The only host that it connects to."""
    user: tuple[int, int] | None = None
    """The uid and gid to become before it connects."""
    network: int | None = None
    """An inherited descriptor of the network namespace to enter."""
    tls: bool = False


class Endpoint(Struct, frozen=True):
    """An agent: its registry's port and a login, or the serialized stub of a JVM's own local agent."""

    port: int = 0
    login: tuple[str, str] | None = None
    stub: bytes = b""


Verb = Literal["connect", "identify", "read", "threads", "histogram", "live_histogram", "stacks", "close"]


class Request(Struct, frozen=True):
    id: int
    connection: int
    verb: Verb
    endpoint: Endpoint | None = None


class Pool(Struct, frozen=True):
    used: int
    committed: int
    limit: int | None = None


class LastCollection(Struct, frozen=True):
    number: int
    ended: float
    seconds: float
    before: dict[str, Pool]
    after: dict[str, Pool]


class Tally(Struct, frozen=True):
    """One collector's finished collections."""

    count: int
    seconds: float
    last: LastCollection | None = None


class Reading(Struct, frozen=True):
    uptime: float
    pools: dict[str, Pool]
    collectors: dict[str, Tally]
    direct: int | None = None
    threads: int | None = None


class Identity(Struct, frozen=True):
    name: str
    """`PID@HOST`."""
    started: float
    arguments: list[str]
    properties: dict[str, str]
    cpus: int | None = None
    host_memory: int | None = None


FailureKind = Literal["refused", "login", "denied", "rejected", "other"]


class Reply(Struct, frozen=True, omit_defaults=True):
    """The reply to `Setup` has id 0."""

    id: int
    failure: FailureKind | None = None
    text: str = ""
    names: tuple[str, ...] = ()
    reading: Reading | None = None
    identity: Identity | None = None
