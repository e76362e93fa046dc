"""The memory limits that the kernel holds a process to, in cgroup v1 and v2."""

import contextlib
import re
from pathlib import Path

_NO_LIMIT = 2**50


class Cgroups:
    """A process's memory cgroup and all above it, since the lowest of their limits binds it."""

    def __init__(self, pid: int, root: Path = Path("/")) -> None:
        self._limits: dict[Path, int] = {}
        self._levels: list[Path] = []
        with contextlib.suppress(OSError, ValueError):
            for line in (root / f"proc/{pid}/cgroup").read_text().splitlines():
                _, controllers, group = line.split(":", 2)
                if controllers in ("", "memory"):
                    self._read(
                        root / "sys/fs/cgroup" / controllers, Path(group.lstrip("/")), bool(controllers)
                    )

    def _read(self, mount: Path, group: Path, v1: bool) -> None:
        for level in (group, *group.parents):
            self._levels.append(mount / level)
            with contextlib.suppress(OSError, ValueError):  # v2 writes no limit as `max`
                limit = int((mount / level / ("memory.limit_in_bytes" if v1 else "memory.max")).read_text())
                if limit < _NO_LIMIT:
                    self._limits[mount / level] = limit

    def limit(self, within: str = "") -> int | None:
        """`within`: count only the cgroup of that name and those below it. Docker makes one below YARN's."""
        return min((limit for path, limit in self._limits.items() if within in str(path)), default=None)

    def kills(self, within: str) -> int:
        """Processes there that the kernel has killed for memory. 0 once the cgroups are gone."""
        counts = [0]
        for level in (level for level in self._levels if within in str(level)):
            for name in ("memory.events", "memory.oom_control"):
                with contextlib.suppress(OSError):
                    counts += map(int, re.findall(r"^oom_kill (\d+)", (level / name).read_text(), re.M))
        return max(counts)
