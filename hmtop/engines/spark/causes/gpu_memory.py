from hmtop.diagnosis.cures import Lower
from hmtop.diagnosis.rule import Message, Rule
from hmtop.engines.spark.cures import SMALLER_ARROW_BATCHES, SMALLER_INPUTS, more_partitions
from hmtop.model.key import Key

_RAPIDS = r"rapids|cudf|RMM|Gpu\w*OOM"
_TASKS = Lower(
    Key("spark.rapids.sql.concurrentGpuTasks", "int"), "They share the card's memory.", when=_RAPIDS
)
_BATCH = Lower(Key("spark.rapids.sql.batchSizeBytes", "size", "1g", unit=1), "Smaller batches.", when=_RAPIDS)


class GpuMemory(Rule):
    """RAPIDS, or a model in a Python worker, ran out of the GPU's memory.

    Evidence: `GpuRetryOOM` or `CUDA out of memory`.
    Cures: Lower `spark.rapids.sql.concurrentGpuTasks`, or use smaller batches and partitions.
    """

    summary, rank = "The GPU's memory ran out. No larger heap or container will help.", 10
    cures = (_TASKS, _BATCH, more_partitions, SMALLER_INPUTS, SMALLER_ARROW_BATCHES)
    _WORDS = (
        r"Gpu(?:SplitAnd)?RetryOOM|GPU OutOfMemory|Could not allocate native memory|cudaErrorMemoryAllocation"
        r"|std::bad_alloc: (?:out_of_memory|RMM|CUDA)|CUDA out of memory"
    )
    messages = (Message(_WORDS, "direct", jvm="executor"),)
