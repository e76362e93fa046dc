"""The head of a log4j entry, in the layouts of Hadoop's containers, its console, Tez and Spark."""

import re
from datetime import UTC, datetime

ENTRY = re.compile(
    r"(?P<stamp>2[01]\d\d-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:[,.]\d{3})?|\d\d/\d\d/\d\d \d\d:\d\d:\d\d)"
    r" +\[?(?P<level>[A-Z]{4,5})\]? +(?:\[.{0,400}?\] )?\|?(?P<logger>[\w.$]{1,200})\|?: *",
    re.ASCII,
)


def epoch(stamp: str, utc_offset: float | None) -> float | None:
    """Logs carry no zone. An offset of None means this machine's."""
    if stamp[2] == "/":
        stamp = "20" + stamp.replace("/", "-")
    try:
        moment = datetime.fromisoformat(stamp)
        if utc_offset is None:
            return moment.timestamp()
        return moment.replace(tzinfo=UTC).timestamp() - utc_offset
    except (ValueError, OverflowError):
        return None
