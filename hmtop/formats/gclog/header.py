"""What a GC log reveals of its JVM: in its first lines, its names for things and its summary at exit."""

import re

from msgspec.structs import replace

from hmtop.events.jvm import Collector, Geometry
from hmtop.formats.gclog.entry import SIZE, nbytes

_COLLECTORS: dict[str, Collector] = {
    "Using Serial": "serial",
    "Using Parallel": "parallel",
    "Using Concurrent Mark Sweep": "cms",
    "Using G1": "g1",
    "Using The Z": "zgc",
    "Using Shenandoah": "shenandoah",
    "DefNew:": "serial",
    "[DefNew": "serial",
    "PSYoungGen": "parallel",
    "ParNew": "cms",
    "(CMS ": "cms",
    "(G1 ": "g1",
    "[GC pause": "g1",
    "Garbage Collection (": "zgc",
    " Collection (Warmup)": "zgc",
}
_LIMITS = {
    "xmx": rf"(?:Heap )?Max Capacity: ({SIZE})$|Heap address: \w+, size: (\d{{1,9}} M)B",
    "xms": rf"(?:Heap )?Initial Capacity: ({SIZE})$",
    "region": rf"(?:Heap [Rr]egion [Ss]ize:|region size) ({SIZE})",
}
_GENERATIONS = {
    "new_max": ("PSYoungGen ", "def new generation", "DefNew ", "par new generation"),
    "old_max": ("PSOldGen ", "ParOldGen ", "tenured generation", "Tenured ", "concurrent mark-sweep gen"),
}
_RESERVATION = r"\[0x([0-9a-f]{1,16}), 0x[0-9a-f]+, 0x([0-9a-f]{1,16})\)"
_VERSION = r"Version: (\d[\d.]{0,15})|.{0,120} JRE (?:\(Zulu[^()]*\) )?\((1\.\d[\d._]{0,15})"


class Header:
    def __init__(self) -> None:
        self.heap = Geometry()
        self.java = ""
        self.options: list[str] = []
        """JDK 6 to 8 list them, unfiltered."""

    def read(self, message: str) -> None:
        if message.startswith("CommandLine flags: "):
            self.options = message.split()[2:]
        elif not self.java and (version := re.match(_VERSION, message, re.ASCII)):
            self.java = version[1] or version[2]
        self.note_collector(message)
        for name, pattern in _LIMITS.items():
            if match := re.match(pattern, message, re.ASCII):
                self.heap = replace(self.heap, **{name: nbytes(match[1] or match[2]) or None})
        for name, labels in _GENERATIONS.items():
            if message.startswith(labels) and (match := re.search(_RESERVATION, message)):
                self.heap = replace(
                    self.heap, **{name: max(int(match[2], 16) - int(match[1], 16), 0) or None}
                )

    def note_collector(self, message: str) -> None:
        if not self.heap.collector:
            found = next((collector for sign, collector in _COLLECTORS.items() if sign in message), None)
            self.heap = replace(self.heap, collector=found)
