"""HotSpot's GC logs: the formats of JDK 6 to 8, and unified logging from JDK 9 on."""

from hmtop.formats.gclog.parser import GcLogParser

__all__ = ["GcLogParser"]
