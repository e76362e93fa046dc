"""The stack of another CPython's main thread, read while it runs, whoever holds the GIL.

It follows addresses, and the only text that it reads is that of a code object: its name and its file.
"""

import re
import struct
from typing import NamedTuple

from .frames import Frame, imports_the_usual, is_sparks, site, users_frame
from .lines import lines_before
from .symbols import Read, exported

UNREADABLE = (OSError, ValueError, KeyError, OverflowError, struct.error)
"""A stack changes while it is read, so any address may lead nowhere."""
_DEEPEST, _MOST_THREADS, _MOST_CODES, _LONGEST_TEXT, _LONGEST_TABLE = 200, 500, 2000, 1000, 1 << 17
_RUNTIME, _CURRENT, _VERSION = b"_PyRuntime", b"_PyThreadState_Current", b"Py_Version"
_CODE, _TEXT, _TUPLE = b"PyCode_Type", b"PyUnicode_Type", b"PyTuple_Type"
_MINOR = re.compile(r"(?:python3\.|cpython-3)(\d+)")
_IMAGE = re.compile(r"(?m)^(\w+)-\w+ \S+ 0+ .*/(?:lib|platform-)?python[^/\n]*$")


class _Layout(NamedTuple):
    """Offsets in CPython's structs on 64-bit Linux, from its headers."""

    interpreters: int
    threads: int
    """From 3.13 on, these two are where the runtime's own table of offsets has them."""
    frame: "tuple[int, ...]"
    """The way from a thread to its innermost frame."""
    back: int
    code: int
    position: int
    locals: int
    local_count: int
    first_line: int
    file: int
    """The name follows it, and from 3.11 on the qualified name."""
    line_table: int
    instructions: int = 0
    text: int = 48
    items: int = 24


_LAYOUTS = {
    6: _Layout(0, 8, (24,), 24, 32, 120, 376, 24, 36, 96, 112),
    7: _Layout(24, 8, (24,), 24, 32, 104, 360, 24, 36, 96, 112),
    8: _Layout(32, 8, (24,), 24, 32, 104, 360, 28, 40, 104, 120),
    9: _Layout(32, 8, (24,), 24, 32, 104, 360, 28, 40, 104, 120),
    10: _Layout(32, 8, (24,), 24, 32, 96, 352, 28, 40, 104, 120),
    11: _Layout(40, 16, (56, 8), 48, 32, 56, 72, 80, 72, 112, 136, 184),
    12: _Layout(40, 72, (56, 0), 8, 0, 56, 72, 80, 68, 112, 136, 192, 40),
    13: _Layout(40, 72, (72,), 8, 0, 56, 72, 80, 68, 112, 136, 200, 40),
    14: _Layout(40, 72, (72,), 8, 0, 56, 80, 80, 68, 112, 136, 208, 40, 32),
}


class _Code(NamedTuple):
    frame: Frame
    """With its first line."""
    local_count: int
    line_table: int
    sparks: bool
    grouped: bool


class Stack(NamedTuple):
    site: str = ""
    """Of the user's innermost frame. Empty while none of the user's code runs."""
    call: int = 0
    """Stays the same throughout one call of that code by Spark, and differs for the next."""
    given: str = ""
    """What Spark passes to it, where that shows: `groups` or `batches`."""
    starting: bool = False
    """It imports what every worker does."""
    loading: bool = False
    """It imports something else, or unpickles the function or a broadcast."""


def _number(data: bytes, at: int = 0, form: str = "Q") -> int:
    number: int = struct.unpack_from(form, data, at)[0]
    return number


class Interpreter:
    """Raises one of UNREADABLE for one that it cannot read, as do its methods."""

    def __init__(self, read: Read, maps: str) -> None:
        self._read, self._thread = read, 0
        self._codes: dict[tuple[int, bytes], _Code] = {}
        self._symbols: dict[bytes, int] = {}
        for base in _IMAGE.findall(maps)[:4]:
            if _CODE not in self._symbols:
                wanted = {_RUNTIME, _CURRENT, _VERSION, _CODE, _TEXT, _TUPLE}
                self._symbols = exported(read, int(base, 16), wanted)
        stated = self._symbols.get(_VERSION)
        self._minor = self._word(stated) >> 16 & 255 if stated else int([*_MINOR.findall(maps), 0][0])
        self._layout = layout = _LAYOUTS[self._minor]
        if self._minor >= 13:
            table = read(self._symbols[_RUNTIME], 128)
            if _number(table, 16):
                raise ValueError("a free-threaded build has other layouts")
            self._layout = layout._replace(
                interpreters=_number(table, layout.interpreters), threads=_number(table, layout.threads)
            )

    def _word(self, address: int) -> int:
        return _number(self._read(address, 8))

    def _main_thread(self) -> int:
        """The oldest. Python 3.6 exports only the thread that holds the GIL, so it may take a few tries."""
        if self._minor == 6:
            interpreter = self._word(self._word(self._symbols[_CURRENT]) + 16)
        else:
            interpreter = self._word(self._symbols[_RUNTIME] + self._layout.interpreters)
        thread = self._word(interpreter + self._layout.threads)
        for _ in range(_MOST_THREADS):
            older = self._word(thread + 8)
            if not older:
                return thread
            thread = older
        raise ValueError("the threads have no end")

    def _text(self, address: int) -> str:
        head = self._read(address, 40)
        length, state = min(_number(head, 16), _LONGEST_TEXT), _number(head, 32, "B")
        if _number(head, 8) != self._symbols[_TEXT] or not state & 32:
            raise ValueError("not a compact string")
        width, start = state >> 2 & 7, self._layout.text
        start += 0 if state & 64 else 24 if self._minor < 12 else 16
        coding = {1: "latin-1", 2: "utf-16-le", 4: "utf-32-le"}[width]
        return self._read(address + start, length * width).decode(coding, "replace")

    def _code(self, address: int) -> "_Code | None":
        """None for the frames that the interpreter puts between calls from C."""
        layout = self._layout
        head = self._read(address, layout.line_table + 8)
        if _number(head, 8) != self._symbols[_CODE]:
            return None
        key = address, head[layout.file :]
        if key not in self._codes:
            if len(self._codes) > _MOST_CODES:
                self._codes.clear()
            places = range(layout.file, layout.line_table, 8)
            path, *names = (self._text(_number(head, at)) for at in places)
            frame = Frame(names[0], path, _number(head, layout.first_line, "i"))
            count, sparks = min(_number(head, layout.local_count, "I"), 64), is_sparks(frame)
            grouped = sparks and "group" in names[-1].lower() and path.endswith("worker.py")
            self._codes[key] = _Code(frame, count, _number(head, layout.line_table), sparks, grouped)
        return self._codes[key]

    def _line(self, code: _Code, head: bytes) -> int:
        layout = self._layout
        if layout.instructions:
            offset = _number(head, layout.position) - (_number(head, layout.code) & ~7) - layout.instructions
        else:
            offset = _number(head, layout.position, "i") * (2 if self._minor == 10 else 1)
        table = self._read(code.line_table + 32, min(self._word(code.line_table + 16), _LONGEST_TABLE))
        return code.frame.line + lines_before(table, offset, self._minor)

    def _call(self, callers: "list[tuple[int, _Code]]") -> int:
        """Spark's frames wait during a call, and between two their variables come to point elsewhere."""
        layout = self._layout
        addresses = [self._read(frame + layout.locals, 8 * code.local_count) for frame, code in callers]
        arguments = _number(addresses[0]) & ~7 if addresses and addresses[0] else 0
        # The tuple for *args is used again, so only the address of what it holds tells.
        if arguments and self._word(arguments + 8) == self._symbols[_TUPLE] and self._word(arguments + 16):
            addresses.append(self._read(arguments + layout.items, 8))
        return hash(tuple(addresses))

    def stack(self) -> Stack:
        layout = self._layout
        frame = self._thread = self._thread or self._main_thread()
        for offset in layout.frame:
            frame = self._word(frame + offset)
        heads: list[tuple[int, bytes]] = []
        while frame and len(heads) < _DEEPEST:
            heads.append((frame, self._read(frame, max(layout.position, layout.back) + 8)))
            frame = _number(heads[-1][1], layout.back)
        found = [(at, head, self._code(_number(head, layout.code) & ~7)) for at, head in heads]
        known = [(at, head, code) for at, head, code in found if code]
        frames = [code.frame for _, _, code in known]
        arrow = any(code.sparks and "/sql/pandas/" in code.frame.path for _, _, code in known)
        stack = Stack(
            given="groups" if any(code.grouped for _, _, code in known) else "batches" * arrow,
            starting=imports_the_usual(frames),
            loading=any(
                each.function in ("_find_and_load", "read_command") or each.path.endswith("/broadcast.py")
                for each in frames
            ),
        )
        index = users_frame(frames)
        if index is None:
            return stack
        frames[index] = frames[index]._replace(line=self._line(known[index][2], known[index][1]))
        callers = [(at, code) for at, _, code in known[index:] if code.sparks]
        return stack._replace(site=site(frames, index), call=self._call(callers))
