"""What a driver's REST API says of its application."""

from collections.abc import Callable, Iterator
from typing import Annotated, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct

from hmtop.engines.spark import counters, keys
from hmtop.engines.spark.names import DRIVER, identifier

T = TypeVar("T")
Get = Callable[[str], bytes]
"""Of a path under /api/v1/applications."""
Count = Annotated[int, Meta(ge=0, lt=counters.UNKNOWN)]
_MAX_STAGES = 50


class _Listed(Struct):
    id: str
    name: str = ""


class _Environment(Struct, rename="camel"):
    spark_properties: list[tuple[str, str]] = []


class _Memory(Struct, rename="camel"):
    used_on_heap_storage_memory: int = 0
    total_on_heap_storage_memory: Count = 0


class _Executor(Struct, rename="camel"):
    id: str
    active_tasks: int = 0
    completed_tasks: Count = 0
    total_duration: Count = 0
    gc_time: Count = msgspec.field(default=0, name="totalGCTime")
    memory_metrics: _Memory = msgspec.field(default_factory=_Memory)
    peak_memory_metrics: dict[str, int] = {}


class _Stage(Struct, rename="camel"):
    stage_id: Count
    num_tasks: Count = 0
    num_complete_tasks: Count = 0
    peak_execution_memory: Count | None = None
    shuffle_read_bytes: Count = 0
    shuffle_write_bytes: Count = 0
    result_size: Count = 0


class Description(NamedTuple):
    id: str
    name: str
    settings: dict[str, str]


class Report(NamedTuple):
    application: Description
    stages: tuple[int, ...]
    executors: dict[str, dict[str, int]]
    """The counters of each."""


def _read(get: Get, path: str, kind: type[T]) -> T:
    return msgspec.json.decode(get(path), type=kind)


def read_description(get: Get) -> Description | None:
    for listed in _read(get, "", list[_Listed]):
        if identifier(listed.id):
            stated = dict(_read(get, f"/{listed.id}/environment", _Environment).spark_properties)
            return Description(listed.id, listed.name[:200], keys.KEYS.allowed(keys.WHOLE | stated))
    return None


def read_report(get: Get, application: Description) -> Report:
    stages = _read(get, f"/{application.id}/stages?status=active", list[_Stage])[:_MAX_STAGES]
    shared = {
        counters.TASK_EXECUTION: max(map(_execution, stages), default=counters.UNKNOWN),
        counters.STAGE_TASKS: max((stage.num_tasks for stage in stages), default=0),
    }
    executors = {
        executor.id: dict(_counters(executor)) | shared
        for executor in _read(get, f"/{application.id}/executors", list[_Executor])
    }
    if DRIVER in executors and stages:
        executors[DRIVER][counters.RESULTS] = max(stage.result_size for stage in stages)
    return Report(application, tuple(sorted(stage.stage_id for stage in stages)), executors)


def _execution(stage: _Stage) -> int:
    """Only finished tasks report it. Those of a shuffle that took none may have been empty."""
    if not stage.num_complete_tasks or stage.peak_execution_memory is None:
        return counters.UNKNOWN
    shuffles = stage.shuffle_read_bytes or stage.shuffle_write_bytes
    return stage.peak_execution_memory // stage.num_complete_tasks or (counters.UNKNOWN if shuffles else 0)


def _counters(executor: _Executor) -> Iterator[tuple[str, int]]:
    memory = executor.memory_metrics
    yield from counters.peaks_of(executor.peak_memory_metrics).items()
    # Spark's own sums go below zero when it drops events.
    yield (
        counters.STORAGE,
        min(max(memory.used_on_heap_storage_memory, 0), memory.total_on_heap_storage_memory),
    )
    yield counters.ACTIVE_TASKS, min(max(executor.active_tasks, 0), counters.UNKNOWN - 1)
    yield counters.UNIFIED, memory.total_on_heap_storage_memory
    yield counters.TASKS, executor.completed_tasks
    yield counters.TASK_MILLIS, executor.total_duration
    yield counters.GC_MILLIS, executor.gc_time
