"""Whether a benchmark fits: it shares the machine with the tasks that are being watched."""

import shutil
from pathlib import Path

import psutil

from hmtop.errors import HmtopError
from hmtop.events.bench import BenchPlan
from hmtop.text import MIB, size
from hmtop.vmstream.bench.plans import is_ours, memory_needed, title_of
from hmtop.vmstream.free import free_memory

_CHILD = 64 * MIB
"""Python with NumPy, and a margin."""
_PAGE_TABLES = 1 / 256


def require_room(plan: BenchPlan, folder: Path) -> None:
    in_memory = plan.size if plan.benchmark == "io" and _is_in_memory(folder) else 0
    greediest = max(plan.contenders, key=lambda contender: memory_needed(plan, contender))
    needed = int(memory_needed(plan, greediest) * (1 + _PAGE_TABLES)) + in_memory + _CHILD
    free, owner = free_memory()
    if needed > free:
        raise HmtopError(
            f"Size {size(plan.size)}",
            f"{title_of(greediest)} needs {size(needed)} of memory, and {owner} has {size(free)} free",
            "Choose a smaller size" + ("" if is_ours(greediest) else ", or leave out the peers"),
        )
    if plan.benchmark == "io":
        _require_disk(plan.size, folder)


def _is_in_memory(folder: Path) -> bool:
    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return nearest is not None and nearest.fstype in ("tmpfs", "ramfs")


def _require_disk(needed: int, folder: Path) -> None:
    try:
        free = shutil.disk_usage(folder).free
    except OSError as error:
        raise HmtopError(folder, error.strerror or str(error), "Name a writable folder with --dir") from error
    if needed > free:
        cause = f"the file needs {size(needed)}, and the disk has {size(free)} free"
        raise HmtopError(folder, cause, "Choose a smaller size, or another folder with --dir")
