"""How much memory this process could still take."""

from collections.abc import Iterator
from pathlib import Path

import psutil

_CGROUP_FILES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}
"""For cgroup v2 and v1, by controller: the limit, the usage, and the prefix of a subtree's statistics."""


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
