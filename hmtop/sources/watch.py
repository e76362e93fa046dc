"""What the user asked to have watched."""

from typing import Literal

from msgspec import Struct


class Watch(Struct, frozen=True):
    pids: tuple[int, ...] = ()
    """Only these JVMs, whatever they run."""
    everything: bool = False
    interval: float = 1.0
    source: Literal["auto", "perf", "jstat", "jmx"] = "auto"
    jmx: tuple[str, ...] = ()
    """HOST:PORT of remote JMX agents."""
    jmx_credentials: str | None = None
    """The path of a file with the user and password for them."""
