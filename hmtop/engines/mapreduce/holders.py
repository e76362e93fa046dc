"""The fields in which a MapReduce task keeps the objects of the paper's Tables 2.1 and 2.2."""

from hmtop.model.holder_names import FieldRole, HolderNames

_SORT_BUFFER = FieldRole("the sort buffer", "sort_buffer")
_SEGMENTS = FieldRole("shuffle segments", "segments")
_MAPRED, _SHUFFLE = "org.apache.hadoop.mapred.", "org.apache.hadoop.mapreduce.task.reduce."

NAMES = HolderNames(
    packages=("org.apache.hadoop.",),
    fields={
        f"{_MAPRED}MapTask$MapOutputBuffer.kv*": _SORT_BUFFER,
        f"{_SHUFFLE}MergeManager*.inMemory*MapOutputs": _SEGMENTS,
        f"{_SHUFFLE}MergeThread.pendingToBeMerged": _SEGMENTS,
        f"{_SHUFFLE}*MapOutput.memory": _SEGMENTS,
        f"{_SHUFFLE}*MapOutput.byteStream": _SEGMENTS,
        f"{_SHUFFLE}InMemoryReader.buffer": _SEGMENTS,
        f"{_SHUFFLE}InMemoryReader.memDataIn": _SEGMENTS,
        # A reader of a segment in memory inherits this. One of a file has only a small buffer there.
        f"{_MAPRED}IFile$Reader.buffer": _SEGMENTS,
        f"{_MAPRED}ReduceTask$ReduceCopier$MapOutput.data": _SEGMENTS,
    },
    values=("org.apache.hadoop.io.", "org.apache.hadoop.thirdparty.", "org.apache.hadoop.shaded."),
    jobs=("org.apache.hadoop.examples.",),
    settings=(
        (f"{_MAPRED}MapTask", "conf", "properties"),
        (f"{_MAPRED}ReduceTask", "conf", "properties"),
        (f"{_MAPRED}JobConf", "properties"),
    ),
)
