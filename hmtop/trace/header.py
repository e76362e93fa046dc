"""The trace format, and the line that opens it.

A trace is JSON Lines, optionally gzipped: a header, then one `hmtop.events.Event` a line, only ever
appended. A line that cannot be read counts as never written. docs/trace-format.md has the fields.
"""

from msgspec import Struct

FORMAT = "hmtop-trace"
VERSION = 1
"""Raised only when an older hmtop would misread a trace. New events and optional fields leave it alone."""


class Header(Struct, frozen=True):
    format: str
    version: int
    hmtop: str = ""
    """The release that wrote it."""
