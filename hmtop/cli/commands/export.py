"""hmtop export"""

import contextlib
import os
import re
import time
from collections.abc import Callable
from typing import Any

import click
from prometheus_client import CollectorRegistry, start_http_server

from hmtop.cli.commands.live import open_node
from hmtop.cli.commands.record import Writer, open_writer, rotation_options
from hmtop.cli.flags.options import (
    DURATION,
    assumptions_from,
    sampling_options,
    verdict_options,
    yarn_options,
)
from hmtop.cli.help import SectionedCommand
from hmtop.errors import HmtopError
from hmtop.events import Event
from hmtop.events.jvm import Notice
from hmtop.metrics.exporter import Exporter
from hmtop.monitor.monitor import Monitor
from hmtop.text import warn
from hmtop.trace.rotation import RotatingWriter

PORT = 9468
RETRY = 60.0
"""Seconds between attempts to record again after a full disk."""


@click.command(
    cls=SectionedCommand, epilog=f"Example: hmtop export --listen 0.0.0.0:{PORT} -o /var/lib/hmtop/"
)
@click.option(
    "--listen",
    default=f"127.0.0.1:{PORT}",
    metavar="HOST:PORT",
    help=f"Where to serve /metrics (127.0.0.1:{PORT}). Without a host, loopback only.",
)
@click.option(
    "--linger", type=DURATION, default=120.0, metavar="S", help="How long series stay after a JVM ends (2m)."
)
@click.option("-o", "--output", metavar="TRACE", help="Also record, to a new file or a folder/.")
@rotation_options
@sampling_options
@verdict_options
@yarn_options
def command(listen: str, linger: float, output: str | None, **options: Any) -> None:
    """Serve this node's executors, drivers and tasks as Prometheus metrics, until stopped."""
    monitor = Monitor(assumptions_from(options))
    exporter = Exporter(monitor, os.uname().nodename, linger)
    with contextlib.suppress(KeyboardInterrupt, SystemExit), contextlib.ExitStack() as stack:
        node = stack.enter_context(contextlib.closing(open_node(options)))
        address = _serve(listen, exporter)
        recording = output and stack.enter_context(
            contextlib.closing(_Recording(lambda: open_writer(output, node, options)))
        )
        click.echo(f"Serving http://{address}/metrics", err=True)
        for events in node.ticks():
            exporter.feed(events + recording.write(events) if recording else events)


def _serve(listen: str, exporter: Exporter) -> str:
    """Starts the server on a daemon thread, and returns where it listens."""
    match = re.fullmatch(r"(?:\[?(.*?)\]?:)?(\d{1,5})", listen.strip().removeprefix("http://"))
    if not match or int(match[2]) > 65535:
        raise HmtopError("--listen", f"{listen!r} is not an address", f"Write it like 127.0.0.1:{PORT}")
    host = match[1] or "127.0.0.1"
    registry = CollectorRegistry()
    registry.register(exporter)
    try:
        server, _ = start_http_server(int(match[2]), host, registry)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or "not a host name"
        raise HmtopError(
            f"--listen {listen}", cause, "Choose a free port on an address of this node"
        ) from error
    return f"{f'[{host}]' if ':' in host else host}:{server.server_port}"


class _Recording:
    """A full disk must not take the metrics down with it. A folder is tried again until there is room."""

    def __init__(self, open_writer: Callable[[], Writer]) -> None:
        self._open_writer = open_writer
        self._writer = open_writer()
        self._failed: float | None = None

    def write(self, events: list[Event]) -> list[Event]:
        """Returns a notice when recording stops or resumes."""
        try:
            if self._failed is None:
                self._writer.write(events)
            elif isinstance(self._writer, RotatingWriter) and time.monotonic() - self._failed >= RETRY:
                self._writer, self._failed = self._open_writer(), None
                return [Notice(time.time(), "recording")]
        except HmtopError as error:
            self._writer.close()
            self._failed = time.monotonic()
            warn(str(error))
            return [Notice(time.time(), "recording", f"Not recording: {error.cause}.")]
        return []

    def close(self) -> None:
        self._writer.close()
