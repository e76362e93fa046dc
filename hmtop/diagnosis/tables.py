"""Every engine's knowledge of its failures, as one."""

import re
from functools import cache

from hmtop.engines import registry
from hmtop.engines.knowledge import Knowledge

TABLES: tuple[Knowledge, ...] = tuple(table for engine in registry.ENGINES for table in engine.knowledge())
"""An engine stands before those whose classes it borrows, and the generic one last."""
UNKNOWN = "unknown"
PACKAGES = tuple(package for table in TABLES for package in table.packages)


def tables_of(engine: str) -> list[Knowledge]:
    """Its own, then those that hold under every engine."""
    return [table for table in TABLES if table.engine in (engine, "")]


@cache
def lowered(pattern: str) -> re.Pattern[str]:
    """For text in lower case, which is searched several times faster than with IGNORECASE."""
    plain = re.sub(r"\\.|\(\?P|[A-Z]", lambda match: match[0] if match[0][1:] else match[0].lower(), pattern)
    return re.compile(plain, re.ASCII)
