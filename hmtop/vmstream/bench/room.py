"""Whether a benchmark fits: it shares the machine with the tasks that are being watched."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import psutil

from hmtop.errors import HmtopError
from hmtop.events.sort import Plan
from hmtop.text import MIB, size
from hmtop.vmstream.bench.plans import is_ours, memory_needed, title_of

_CHILD = 64 * MIB
"""Python with NumPy, and a margin."""
_PAGE_TABLES = 1 / 256
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}
"""For cgroup v2 and v1, by controller: the limit, the usage, and the prefix of a subtree's statistics."""


def require_room(plan: Plan, folder: Path) -> None:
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


def free_memory(root: Path = Path("/")) -> tuple[int, str]:
    """The least that the machine or any cgroup above this process has left, and which that is."""
    limits = ((max(0, free), "the cgroup") for free in _free_in_cgroups(root))
    return min([(psutil.virtual_memory().available, "the machine"), *limits])


def _free_in_cgroups(root: Path) -> Iterator[int]:
    try:
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for _, controllers, name in (line.split(":", 2) for line in lines):
        for controller in _CGROUP_FILES.keys() & controllers.split(","):
            # In a container only the top of this path may exist, and that is the container's own group.
            group = Path(name.lstrip("/"))
            for level in (group, *group.parents):
                free = _free_in(root / "sys/fs/cgroup" / controllers / level, *_CGROUP_FILES[controller])
                if free is not None:
                    yield free


def _free_in(group: Path, limit: str, usage: str, prefix: str) -> int | None:
    try:
        statistics = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
        page_cache = sum(int(statistics[f"{prefix}{kind}_file"]) for kind in ("active", "inactive"))
        return int((group / limit).read_text()) - int((group / usage).read_text()) + page_cache
    except (OSError, ValueError, KeyError):  # no such group, or a limit of `max`
        return None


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
