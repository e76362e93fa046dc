"""The fields in which a Tez task's inputs and outputs keep memory."""

from hmtop.model.holder_names import FieldRole, HolderNames

_COMMON = "org.apache.tez.runtime.library.common."
_SORT_BUFFER = FieldRole("a sort buffer", "sort_buffer")
_SEGMENTS = FieldRole("shuffled input", "segments")

NAMES = HolderNames(
    packages=("org.apache.tez.",),
    fields={
        f"{_COMMON}sort.impl.PipelinedSorter.buffers": _SORT_BUFFER,
        f"{_COMMON}sort.impl.PipelinedSorter$SortSpan.*": _SORT_BUFFER,
        f"{_COMMON}sort.impl.dflt.DefaultSorter.kv*": _SORT_BUFFER,
        f"{_COMMON}writers.UnorderedPartitionedKVWriter$WrappedBuffer.*uffer": FieldRole(
            "an output buffer", "unordered_buffers"
        ),
        f"{_COMMON}shuffle.orderedgrouped.MapOutput$InMemoryMapOutput.byte*": _SEGMENTS,
        f"{_COMMON}shuffle.orderedgrouped.InMemoryReader.buffer": _SEGMENTS,
        f"{_COMMON}shuffle.orderedgrouped.InMemoryReader.memDataIn": _SEGMENTS,
        f"{_COMMON}shuffle.MemoryFetchedInput.byte*": _SEGMENTS,
    },
    jobs=("org.apache.tez.examples.",),
    settings=(("org.apache.tez.runtime.LogicalIOProcessorRuntimeTask", "tezConf", "properties"),),
)
