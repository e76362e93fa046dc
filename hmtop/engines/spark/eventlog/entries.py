"""The few fields of Spark's listener events that bear on memory. The decoder skips the rest unparsed."""

import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

Millis = Annotated[int, Meta(le=10**13)]
Number = Annotated[int, Meta(le=2**55)]
_SCOPE = re.compile(r'"name"\s*:\s*"([^"]{1,200})')


def _spaced(name: str) -> str:
    """`executor_id` is Spark's `Executor ID`."""
    return " ".join(word.upper() if word in ("id", "jvm", "gc") else word.title() for word in name.split("_"))


class _Fields(Struct, rename=_spaced, gc=False):
    pass


class TaskInfo(_Fields):
    executor_id: str = ""
    host: str = ""
    index: int = 0
    launch_time: Millis = 0
    finish_time: Millis = 0


class ShuffleRead(_Fields):
    remote_bytes_read: Number = 0
    local_bytes_read: Number = 0


class InputMetrics(_Fields):
    bytes_read: Number = 0


class TaskMetrics(_Fields):
    executor_run_time: Number = 0
    jvm_gc_time: Number = 0
    result_size: Number = 0
    memory_bytes_spilled: Number = 0
    peak_execution_memory: Number = 0
    shuffle_read_metrics: ShuffleRead | None = None
    input_metrics: InputMetrics | None = None


class EndReason(_Fields):
    reason: str = "Success"
    class_name: str | None = None
    description: str | None = None
    full_stack_trace: str | None = None
    stack_trace: list[dict[str, Any]] | None = None
    loss_reason: str | None = None
    message: str | None = None


class StorageLevel(_Fields):
    use_memory: bool = False


class Rdd(_Fields):
    name: str = ""
    scope: str = ""
    callsite: str = ""
    storage_level: StorageLevel | None = None

    @property
    def scope_name(self) -> str:
        """Of the operator or the call that made it. Its scope is JSON within a string."""
        return found[1] if (found := _SCOPE.search(self.scope)) else ""


class Accumulable(_Fields):
    id: int = 0
    value: Any = None
    metadata: str = ""


class StageInfo(_Fields):
    rdds: list[Rdd] = field(default_factory=list, name="RDD Info")
    stage_id: Number = 0
    tasks: Number = field(default=0, name="Number of Tasks")
    parents: list[int] | None = field(default=None, name="Parent IDs")
    name: str = field(default="", name="Stage Name")
    details: str = ""
    submission_time: Millis = 0
    completion_time: Millis = 0
    accumulables: msgspec.Raw = msgspec.Raw()


class PlanMetric(Struct, rename="camel", gc=False):
    name: str = ""
    accumulator_id: int = 0


class PlanNode(Struct, rename="camel", gc=False):
    node_name: str = ""
    simple_string: str = ""
    children: list["PlanNode"] = []
    metrics: list[PlanMetric] = []


class ExecutorInfo(_Fields):
    host: str = ""
    total_cores: int = 0
    resource_profile_id: int = field(default=0, name="Resource Profile Id")


class BlockManager(_Fields):
    executor_id: str = ""
    host: str = ""


class Thrown(_Fields):
    stack_trace: list[dict[str, Any]] | None = None
    message: str | None = None


class JobResult(_Fields):
    exception: Thrown | None = None


class Request(_Fields):
    amount: Number = 0


class Peaks(Struct, gc=False):
    """Named, since a task's end is most of a log and a mapping of all twenty would be slow."""

    JVMHeapMemory: int = 0
    OnHeapExecutionMemory: int = 0
    OnHeapStorageMemory: int = 0
    DirectPoolMemory: int = 0
    ProcessTreeJVMRSSMemory: int = 0
    ProcessTreePythonRSSMemory: int = 0


class Update(_Fields):
    executor_metrics: Peaks | None = None


class StoreMetrics(Struct, rename="camel"):
    rocksdb_sst_file_size: int | None = None


class State(Struct, rename="camel"):
    operator_name: str = ""
    num_rows_total: Number = 0
    num_rows_removed: Number = 0
    memory_used_bytes: Number = 0
    custom_metrics: StoreMetrics | None = None


class StreamSource(Struct, rename="camel"):
    num_input_rows: Number = 0


class Progress(Struct, rename="camel"):
    id: str = ""
    event_time: dict[str, str] | None = None
    state_operators: list[State] = []
    sources: list[StreamSource] = []


class ListenerEvent(_Fields):
    """Any of them."""

    event: str
    timestamp: Millis = 0
    spark_version: str = ""
    exit_code: int | None = field(default=None, name="ExitCode")
    progress: Progress | None = field(default=None, name="progress")
    app_name: str = ""
    app_id: str = ""
    app_attempt_id: str = ""
    user: str = ""
    spark_properties: dict[str, str] | list[tuple[str, str]] | None = None
    hadoop_properties: dict[str, str] | list[tuple[str, str]] | None = None
    properties: msgspec.Raw = msgspec.Raw()
    system_properties: dict[str, str] | list[tuple[str, str]] | None = None
    jvm_information: dict[str, str] | None = None
    executor_id: str = ""
    executor_info: ExecutorInfo | None = None
    removed_reason: str | None = None
    block_manager_id: BlockManager | None = None
    maximum_onheap_memory: Number = 0
    resource_profile_id: int = field(default=0, name="Resource Profile Id")
    executor_resource_requests: dict[str, Request] | None = None
    stage_id: Number = 0
    stage_info: StageInfo | None = None
    task_info: TaskInfo | None = None
    task_end_reason: EndReason | None = None
    task_metrics: TaskMetrics | None = None
    task_executor_metrics: Peaks | None = None
    executor_metrics: Peaks | None = None
    executor_metrics_updated: list[Update] | None = None
    completion_time: Millis = 0
    job_result: JobResult | None = None
    error_message: str | None = field(default=None, name="errorMessage")
    execution_id: Number = field(default=0, name="executionId")
    time: Millis = field(default=0, name="time")
    description: str | None = field(default=None, name="description")
    details: str | None = field(default=None, name="details")
    plan: msgspec.Raw = field(default=msgspec.Raw(), name="sparkPlanInfo")
    plan_text: msgspec.Raw = field(default=msgspec.Raw(), name="physicalPlanDescription")
    driver_metrics: list[tuple[int, Number]] | None = field(default=None, name="accumUpdates")
    plan_size: Number = field(default=0, name="hmtopPlanSize")
    """Where the plan was left out."""
    hmtop_version: int = field(default=0, name="hmtopVersion")
    hmtop_signalled: bool = field(default=False, name="hmtopSignalled")
    hmtop_batches: msgspec.Raw = field(default=msgspec.Raw(), name="hmtopBatches")


decode_entry = msgspec.json.Decoder(ListenerEvent, strict=False).decode
decode_entries = msgspec.json.Decoder(ListenerEvent, strict=False).decode_lines
decode_plan = msgspec.json.Decoder(PlanNode).decode
decode_metrics = msgspec.json.Decoder(list[Accumulable]).decode
