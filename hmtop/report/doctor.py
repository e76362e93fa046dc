"""What `hmtop doctor` prints."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from hmtop.text import printable, wrap

if TYPE_CHECKING:
    from hmtop.sources.checkup import CheckedJvm, DoctorFinding


def checkup_text(machine: Sequence[DoctorFinding], subjects: Sequence[CheckedJvm]) -> Iterator[str]:
    sections = [
        ("This machine", machine),
        *((f"PID {s.pid}  {s.name}".rstrip(), s.findings) for s in subjects),
    ]
    width = shutil.get_terminal_size((110, 24)).columns - 1
    for index, (heading, remarks) in enumerate(sections):
        yield ("\n" if index else "") + printable(heading)
        for remark in remarks:
            label = f"  {'!' if remark.remedy else ' '} {remark.topic}"
            yield wrap(label, remark.text[:1].lower() + remark.text[1:], 15, width)
            if remark.remedy:
                yield wrap("", f"{remark.remedy}.", 15, width)
    if not subjects:
        yield "\nNo JVM is running here. `hmtop demo` starts some."
