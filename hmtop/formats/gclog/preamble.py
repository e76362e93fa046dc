"""What a GC log reveals of its JVM: in its first lines, its names for things and its summary at exit."""

import re

from msgspec.structs import replace

from hmtop.events.jvm import Collector, Geometry
from hmtop.formats.gclog.entry import SIZE
from hmtop.jvm.flags import heap_flags
from hmtop.sizes import LARGEST, parse_size

_ANNOUNCED: dict[str, Collector] = {
    "Using Serial": "serial",
    "Using Parallel": "parallel",
    "Using Concurrent Mark Sweep": "cms",
    "Using G1": "g1",
    "Using The Z Garbage Collector": "zgc",
    "Using Shenandoah": "shenandoah",
}
_SIGNS: dict[str, Collector] = {
    "DefNew": "serial",
    "PSYoungGen": "parallel",
    "ParNew": "cms",
    "(CMS ": "cms",
    "(G1 ": "g1",
    "[GC pause": "g1",
    "Garbage Collection (": "zgc",
    "Major Collection (": "zgc",
}
_LIMITS = {
    "xmx": rf"(?:Heap )?Max Capacity: ({SIZE})(?:$|\()|Heap address: \w+, size: (\d{{1,9}} M)B",
    "xms": rf"(?:Heap )?Initial Capacity: ({SIZE})$",
    "region": rf"(?:Heap [Rr]egion [Ss]ize:|region size) ({SIZE})",
}
_GENERATIONS = {
    "new_max": ("PSYoungGen ", "def new generation", "DefNew ", "par new generation"),
    "old_max": ("PSOldGen ", "ParOldGen ", "tenured generation", "Tenured ", "concurrent mark-sweep gen"),
}
_RESERVATION = r"\[0x([0-9a-f]{1,16}), 0x[0-9a-f]+, 0x([0-9a-f]{1,16})\)"


class Preamble:
    def __init__(self) -> None:
        self.heap = Geometry()
        self.java = ""
        self.flags: tuple[str, ...] = ()
        """Heap and collector flags, which JDK 6 to 8 list."""

    def read_unified(self, message: str) -> None:
        """A decorated line, which the application cannot have printed."""
        if message in _ANNOUNCED:
            self.heap = replace(self.heap, collector=_ANNOUNCED[message])
        elif version := re.match(r"Version: (\d[\d.]{0,15})", message, re.ASCII):
            self.java = version[1]
        else:
            self.read_limits(message)
            self._read_generation(message)

    def read_legacy(self, line: str) -> None:
        if line.startswith("CommandLine flags: "):
            self.flags = heap_flags(line.split())
        elif line.startswith(("Java HotSpot", "OpenJDK")):
            version = re.search(r"\((1\.\d[\d._]{0,15})", line, re.ASCII)
            self.java = version[1] if version else self.java
        elif line.startswith("region size"):
            self.read_limits(line)
        elif "[" in line:
            self.note_collector(line)
            self._read_generation(line)

    def note_collector(self, message: str) -> None:
        if not self.heap.collector:
            for sign, collector in _SIGNS.items():
                if sign in message:
                    self.heap = replace(self.heap, collector=collector)

    def read_limits(self, message: str) -> None:
        for name, pattern in _LIMITS.items():
            if match := re.match(pattern, message, re.ASCII):
                self._set(name, parse_size(match[1] or match[2]) or 0)

    def _read_generation(self, message: str) -> None:
        """Its three addresses are its start, the end of what is committed and the end of what is reserved."""
        for name, labels in _GENERATIONS.items():
            if message.startswith(labels) and (match := re.search(_RESERVATION, message)):
                self._set(name, int(match[2], 16) - int(match[1], 16))

    def _set(self, name: str, size: int) -> None:
        if 0 < size < LARGEST:
            self.heap = replace(self.heap, **{name: size})
