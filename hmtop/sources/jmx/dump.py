"""Heap dumps. The JVM writes the file itself, as its own user and in its own view of the disks.

hmtop refuses a name that exists, a folder that the task's container lacks, and a remote JVM. The disk must
have room for twice the task's RSS (or twice `-Xmx`, if that is less), and 256 MiB more.
"""

import shutil
from pathlib import Path

from hmtop.errors import HmtopError
from hmtop.events.jvm import Jvm
from hmtop.sources.attach import Attachment
from hmtop.system.procfs import parse_statm, read_small
from hmtop.text import MIB, size

TIMEOUT = 1800.0
SPARE_DISK = 256 * MIB
"""Left free for the spills and logs of the node's tasks."""


def dump_heap(jvm: Jvm, path: Path) -> int:
    """Every object, garbage included, so that no collection is forced. Gives the size of the file."""
    path = path.absolute()
    with Attachment(jvm) as target:
        try:
            _check_place(target, path)
            _check_disk(target, path, jvm.heap.xmx)
            output = target.run("dumpheap", str(path), "-all", timeout=TIMEOUT)
            if "Heap dump file created" in output:
                return path.stat().st_size
        except OSError as error:
            raise HmtopError(path, error.strerror or str(error), "Choose a folder that exists") from error
    reason = output.strip().rpartition("\n")[2].rpartition(": ")[2][:200]
    remedy = "Choose a folder with room that the JVM's user can write to, such as /tmp"
    raise HmtopError(path, f"the JVM could not write it ({reason})", remedy)


def _check_place(target: Attachment, path: Path) -> None:
    if path.is_symlink() or path.exists():
        raise HmtopError(path, "it already exists", "Choose another name")
    path.parent.stat()
    theirs = Path(target.process.path(str(path.parent)))
    if not (theirs.exists() and theirs.samefile(path.parent)):
        cause = "the JVM's container does not have this folder"
        raise HmtopError(path.parent, cause, "Choose one that is mounted there under the same name")


def _check_disk(target: Attachment, path: Path, xmx: int | None) -> None:
    # What the heap holds is at most the RSS. A dump spends 8 bytes on each 4-byte reference.
    rss, _ = parse_statm(read_small(f"/proc/{target.pid}/statm"))
    needed = 2 * min(rss, xmx or rss)
    free = shutil.disk_usage(path.parent).free
    if free < needed + SPARE_DISK:
        cause = f"{size(free)} is free, the dump may take {size(needed)}, and {size(SPARE_DISK)} must remain"
        raise HmtopError(path.parent, cause, "Choose a disk with more room")
