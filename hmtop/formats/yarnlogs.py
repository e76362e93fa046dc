"""The output of `yarn logs`: every file of every container, one after another, each under a heading."""

import re
from datetime import datetime
from typing import NamedTuple

CONTAINER = r"container_(?:e\d{1,10}_)?\d{1,20}_\d{1,10}_\d{1,10}_\d{1,15}"

_HEADING = re.compile(rf"Container: ({CONTAINER}) on ([\w.-]{{1,255}}?)(?:[_:]\d+){{0,2}}", re.ASCII)
_FIELDS = ("LogLength", "LogAggregationType")


class Section(NamedTuple):
    container: str
    host: str
    name: str
    modified: float | None = None
    """When it was uploaded, or for a running container when it was last written."""


class YarnLogSplitter:
    def __init__(self) -> None:
        self.section: Section | None = None
        """The file that the lines now belong to. None before the first heading."""
        self._container: tuple[str, str] | None = None
        self._in_heading = False

    def feed(self, line: str) -> bool:
        """Whether the line is content, as opposed to part of a heading."""
        line = line.strip()
        if line.startswith("Container: ") and (heading := _HEADING.fullmatch(line)):
            self._container, self._in_heading = (heading[1], heading[2]), True
        elif self._container and line.startswith("LogType:"):
            self.section, self._in_heading = Section(*self._container, line[8:].strip()[:255]), True
        elif not self._in_heading:
            return True
        elif line.startswith(("LogLastModifiedTime:", "Log Upload Time:")) and self.section:
            self.section = self.section._replace(modified=_time(line.partition(":")[2].strip()))
        elif line.startswith(("LogContents:", "Log Contents:")):
            self._in_heading = False
        elif line.strip("=") and not line.startswith(_FIELDS):  # a heading that someone cut short
            self._in_heading = False
            return True
        return False


def _time(text: str) -> float | None:
    try:
        return datetime.strptime(text, "%a %b %d %H:%M:%S %z %Y").timestamp()
    except ValueError:
        return None
