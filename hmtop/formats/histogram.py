"""Class histograms, as `jmap -histo` and `jcmd GC.class_histogram` print them."""

import re
from collections import Counter
from collections.abc import Container, Iterator

from msgspec import Struct

from hmtop.errors import HmtopError
from hmtop.events.contents import ClassCount, HeapSnapshot
from hmtop.jvm.packages import FILLER, is_user_code

MAX_BYTES = 32 << 20
"""A JVM with 100,000 classes prints about 10 MB."""
MAX_LINE = 500
"""The rest of a longer line is dropped, which only shortens a class's name."""
KEPT, KEPT_OF_USER = 150, 30

_NUMBER = r"(\d{1,14}|\d{1,3}(?:[,.]\d{3}){1,4})"
# `jmap -F` puts a tab after the colon, and some tools drop the colon.
_ROW = re.compile(rf"(\d{{1,9}}):?\s+{_NUMBER}\s+{_NUMBER}\s+([^\s\d]\S*(?: \S+)*?)(?: \(\S+\))?")
_TOTAL = re.compile(rf"total\s*:?\s+{_NUMBER}\s+{_NUMBER}", re.IGNORECASE)
_RANK = re.compile(r"\d{1,9}:(?:\s|$)")
_PRIMITIVES = dict(
    zip("ZBCSIJFD", ["boolean", "byte", "char", "short", "int", "long", "float", "double"], strict=True)
)


class Histogram(Struct, frozen=True):
    rows: tuple[ClassCount, ...]
    """As printed: a class that two loaders define has two rows."""
    instances: int
    total: int
    complete: bool
    """Without a Total line, as after `| head`, the totals are those of the rows."""

    def by_class(self) -> list[ClassCount]:
        """One row a name, largest first."""
        instances: Counter[str] = Counter()
        sizes: Counter[str] = Counter()
        for row in self.rows:
            instances[row.name] += row.instances
            sizes[row.name] += row.size
        return [ClassCount(name, instances[name], size) for name, size in sizes.most_common()]

    def snapshot(self, t: float, jvm: str, forced: bool, telltales: Container[str] = ()) -> HeapSnapshot:
        """Small enough for a trace. Dead space that the collector has plugged is no part of a live set."""
        classes = self.by_class()
        total = self.total
        if forced:
            total -= sum(row.size for row in classes if row.name.startswith(FILLER))
            classes = [row for row in classes if not row.name.startswith(FILLER)]
        of_user = [row for row in classes[KEPT:] if is_user_code(row.name)]
        telling = [row for row in classes[KEPT:] if row.name in telltales]
        kept = (*classes[:KEPT], *of_user[:KEPT_OF_USER], *telling)
        return HeapSnapshot(t, jvm, forced, max(total, 0), self.instances, len(self.rows), kept)


def parse_histograms(text: str, where: object) -> list[Histogram]:
    """Every histogram in the text, in order. Whatever else was printed around them is skipped."""
    histograms = list(_histograms(text, where))
    if not histograms:
        raise HmtopError(
            where,
            "no rows of a class histogram, such as `1:  23885  1567568  [C`",
            "Save the output of `jmap -histo PID` or `jcmd PID GC.class_histogram` as plain UTF-8 text",
        )
    return histograms


def _histograms(text: str, where: object) -> Iterator[Histogram]:
    rows: list[ClassCount] = []
    rank = 0
    for number, whole in enumerate(text.splitlines(), 1):
        line = " ".join(whole.split())[:MAX_LINE].rstrip()
        if row := _ROW.fullmatch(line):
            if rows and int(row[1]) <= rank:
                yield _without_total(rows)
                rows = []
            rank = int(row[1])
            rows.append(ClassCount(source_name(row[4]), _integer(row[2]), _integer(row[3])))
        elif rows and (total := _TOTAL.fullmatch(line)):
            yield Histogram(tuple(rows), _integer(total[1]), _integer(total[2]), complete=True)
            rows = []
        elif rows and _RANK.match(line):
            raise HmtopError(
                f"{where}, line {number}",
                "a row without its instances, bytes and class name",
                "Delete the line if the file was cut off there, or save the histogram again",
            )
    if rows:
        yield _without_total(rows)


def _without_total(rows: list[ClassCount]) -> Histogram:
    instances, total = sum(row.instances for row in rows), sum(row.size for row in rows)
    return Histogram(tuple(rows), instances, total, complete=False)


def _integer(digits: str) -> int:
    return int(digits.replace(",", "").replace(".", ""))


def source_name(name: str) -> str:
    """`[[B` is `byte[][]`, and `[Ljava.lang.String;` is `java.lang.String[]`."""
    element = name.lstrip("[")
    dimensions = len(name) - len(element)
    if not dimensions:
        return name
    return _PRIMITIVES.get(element, element.removeprefix("L").removesuffix(";")) + "[]" * dimensions
