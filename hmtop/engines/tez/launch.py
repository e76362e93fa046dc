"""The container and the heap flags that a task or a master is started with.

- Without `-Xmx` or `-Xms` among the options, the heap is `tez.container.max.java.heap.fraction` (0.8) of the
  container. Hive's setting of nearly the same name only guides its planner.
- Hive fills each unset Tez buffer setting from MapReduce's, such as `mapreduce.task.io.sort.mb`. So its
  default fetch buffer is 0.7 of the heap, where that of Tez alone is 0.9.
"""

from typing import NamedTuple

from hmtop.engines.tez import keys
from hmtop.events.jvm import Role
from hmtop.jvm.flags import geometry_of
from hmtop.model.containers import MINIMUM_MB, granted_mb
from hmtop.model.key import Key
from hmtop.model.settings import Settings
from hmtop.text import MIB

_DEFAULT_MB = 1024
_DEFAULT_FLAGS = "-XX:+UseParallelGC"
_SMALL_MB = 4096


class Launch(NamedTuple):
    size_key: Key
    """The one that governs."""
    options_key: Key
    container_mb: int
    flags: tuple[str, ...]
    derived: bool
    """Whether Tez added -Xmx, so that the heap follows the container."""


def task_launch(settings: Settings, hive: bool, hadoop: int = 3) -> Launch:
    common = settings.text(keys.CLUSTER_OPTS), settings.text(keys.TASK_OPTS)
    if not hive:
        own = _DEFAULT_FLAGS if common[1] is None else None
        return _launch(settings, keys.TASK_MB, keys.TASK_OPTS, *common, own)
    # DagUtils. Hive always passes some options, and then Tez leaves its default ones out.
    if settings.integer(keys.HIVE_MB) > 0:
        return _launch(settings, keys.HIVE_MB, keys.HIVE_OPTS, *common, settings.text(keys.HIVE_OPTS))
    key = keys.CHILD_OPTS if settings.stated(keys.MAPPER_OPTS) is None else keys.MAPPER_OPTS
    own = settings.text(key)
    if own is None:
        key, own = keys.MAPPER_OPTS, "-Xmx200m" if hadoop < 3 else ""
    return _launch(settings, keys.MAPPER_MB, key, *common, settings.text(keys.MAPPER_ADMIN_OPTS), own)


def master_launch(settings: Settings, hive: bool) -> Launch:
    size_key, options_key = (
        keys.governing(settings, key, hive) for key in (keys.MASTER_MB, keys.MASTER_OPTS)
    )
    own = settings.text(options_key)
    options = settings.text(keys.MASTER_CLUSTER_OPTS), _DEFAULT_FLAGS if own is None else own
    return _launch(settings, size_key, options_key, *options)


def _launch(settings: Settings, size_key: Key, options_key: Key, *options: str | None) -> Launch:
    """TezClientUtils.maybeAddDefaultMemoryJavaOpts. A task's heap is a share of what YARN really granted."""
    asked = settings.integer(size_key)
    container_mb = asked if asked > 0 else _DEFAULT_MB
    basis = container_mb
    if settings.stated(MINIMUM_MB):
        container_mb = granted_mb(settings, container_mb)
        basis = basis if size_key in (keys.MASTER_MB, keys.BORROWED[keys.MASTER_MB]) else container_mb
    flags = tuple(" ".join(filter(None, options)).split())
    fraction = heap_fraction(settings, basis)
    if not fraction or any(flag.startswith(("-Xmx", "-Xms")) for flag in flags):
        return Launch(size_key, options_key, container_mb, flags, False)
    return Launch(
        size_key, options_key, container_mb, (f"-Xmx{max(int(basis * fraction), 1)}m", *flags), True
    )


def heap_fraction(settings: Settings, container_mb: int) -> float | None:
    """None where Tez sets no heap."""
    fraction = settings.number(keys.HEAP_FRACTION)
    if fraction == -1:
        return 0.7 if container_mb < _SMALL_MB else 0.8
    return fraction if 0 < fraction < 1 else None


def container_behind(session: dict[str, str], role: Role, options: tuple[str, ...]) -> int | None:
    """Of a JVM with these options. Its query may have set a size that the session's settings do not show."""
    settings, hive = Settings({}, session), keys.HIVE_MB.name in session
    xmx = geometry_of(options).xmx
    if role == "master":
        return granted_mb(settings, master_launch(settings, hive).container_mb) * MIB if session else None
    if not xmx:
        return None
    if [flag for flag in options if flag.startswith("-Xmx")] == list(options[:1]):  # where Tez puts its own
        fraction = heap_fraction(settings, int(xmx / MIB / 0.7))
        if not fraction:
            return None
        most = int((xmx // MIB + 0.999) / fraction)
        even = most - most % 2  # two sizes can give one heap
        return (even if int(even * fraction) == xmx // MIB else most) * MIB
    stated = task_launch(settings, hive)
    same = session and not stated.derived and geometry_of(stated.flags).xmx == xmx
    return granted_mb(settings, stated.container_mb) * MIB if same else None
