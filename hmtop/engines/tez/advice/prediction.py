"""What settings alone say of a DAG's tasks. These types are the keys of `predict --engine tez --json`."""

from typing import NamedTuple

from msgspec import Struct

from hmtop.engines.tez import keys
from hmtop.engines.tez.distributor import Grant, Port, distribute, granted
from hmtop.engines.tez.footprint import TaskEnvironment, VertexInputs, predict_vertex, settle
from hmtop.engines.tez.launch import master_launch
from hmtop.events.jvm import Collector
from hmtop.jvm.flags import geometry_of
from hmtop.model.assumptions import Assumptions
from hmtop.model.diagnosis import Advice, Change, Diagnosis
from hmtop.model.finding import Finding
from hmtop.model.key import Key
from hmtop.model.prediction import Input, PhasePrediction
from hmtop.text import MIB

SHAPES: dict[str, tuple[Port, ...]] = {
    "map": ("other", "sorted_output"),
    "map_join": ("other", "unordered_input", "sorted_output"),
    "unordered_map": ("other", "unordered_output"),
    "reduce": ("merged_input", "sorted_output"),
    "shuffle_join": ("merged_input", "merged_input", "sorted_output"),
    "last_reduce": ("merged_input", "other"),
}
"""Common vertices. A grant depends on the task's other inputs and outputs."""


class Buffers(Struct, frozen=True):
    """As granted, each kind summed."""

    sort_buffer: int
    shuffle_buffer: int
    unordered_output: int
    unordered_input: int
    left: int
    """Of the heap, for the processor and the framework itself."""


class TezTask(Struct, frozen=True):
    xmx: int
    max_heap: int
    container: int | None
    collector: Collector
    container_setting: str
    sort_buffer: int
    """Each of these three is that of a vertex with no other buffer."""
    shuffle_buffer: int
    unordered_buffer: int
    vertices: dict[str, Buffers]
    phases: dict[str, PhasePrediction]
    """Of a reducer with a sorted output."""
    inputs: tuple[Input, ...]


class TezMaster(Struct, frozen=True):
    xmx: int | None
    container: int


class TezPrediction(Struct, frozen=True):
    hive: bool
    task: TezTask
    master: TezMaster
    findings: tuple[Finding, ...]
    changes: tuple[Change, ...]
    diagnoses: tuple[Diagnosis, ...]


class DagSettings(NamedTuple):
    inputs: VertexInputs
    assumptions: Assumptions
    around: TaskEnvironment

    @classmethod
    def of(cls, inputs: VertexInputs, assumptions: Assumptions) -> "DagSettings":
        return cls(inputs, assumptions, settle(inputs, assumptions))

    def key(self, key: Key) -> Key:
        return keys.governing(self.around.settings, key, self.inputs.hive)

    def number(self, key: Key) -> float:
        return self.around.settings.number(self.key(key))

    def grants(self, shape: str) -> tuple[Grant, ...]:
        return distribute(SHAPES[shape], self.around.settings, self.around.heap.max_heap, self.inputs.hive)

    def buffers(self, shape: str) -> Buffers:
        grants = self.grants(shape)
        ports: tuple[Port, ...] = ("sorted_output", "merged_input", "unordered_output", "unordered_input")
        sort, shuffle, outgoing, incoming = (granted(grants, port) for port in ports)
        left = self.around.heap.max_heap - sort - shuffle - outgoing - incoming
        return Buffers(sort, shuffle, outgoing, incoming, max(left, 0))


def published(outlook: DagSettings, findings: tuple[Finding, ...], advice: Advice) -> TezPrediction:
    around, vertices = outlook.around, {shape: outlook.buffers(shape) for shape in SHAPES}
    master = master_launch(around.settings, outlook.inputs.hive)
    task = TezTask(
        around.xmx,
        around.heap.max_heap,
        around.container,
        around.heap.collector,
        around.launch.size_key.name,
        vertices["map"].sort_buffer,
        vertices["last_reduce"].shuffle_buffer,
        vertices["unordered_map"].unordered_output,
        vertices,
        predict_vertex(outlook.inputs, outlook.assumptions).phases,
        around.settings.inputs,
    )
    return TezPrediction(
        outlook.inputs.hive,
        task,
        TezMaster(geometry_of(master.flags).xmx, master.container_mb * MIB),
        findings,
        advice.changes,
        advice.diagnoses,
    )
