"""The changes that several of Spark's causes share."""

from hmtop.diagnosis.cures import Lower, Raise, change
from hmtop.diagnosis.evidence import Cure, Evidence
from hmtop.engines.spark import counters, keys
from hmtop.engines.spark.expected import SparkInputs
from hmtop.model.diagnosis import Change
from hmtop.model.key import Key

_MORE_DATA = 4
SMALLER_INPUTS = Lower(
    keys.FILE_PARTITION, "Gives each task that reads files less of them.", factor=_MORE_DATA
)
NO_BROADCAST = Lower(keys.BROADCAST, "Joins by shuffling instead. A broadcast() hint overrides it.", "-1")
SMALLER_ARROW_BATCHES = Lower(
    keys.ARROW_BATCH,
    "Passes fewer rows to Python at once. A grouped function still gets each group whole.",
    factor=4,
)
FETCH_TO_DISK = Lower(
    Key(
        "spark.network.maxRemoteBlockSizeFetchToMem",
        "size",
        "200m",
        ("spark.maxRemoteBlockSizeFetchToMem",),
        unit=1,
    ),
    "Larger shuffle blocks are then fetched to disk.",
    factor=4,
)
KEEP_DISTRIBUTED = "Write the result out, or take() a part, instead of bringing it all to the driver."


def counted(seen: Evidence, name: str) -> int:
    return seen.inputs.counters.get(name, 0) if isinstance(seen.inputs, SparkInputs) else 0


def more_partitions(seen: Evidence) -> list[Change]:
    """Nothing says whether the stage is SQL's or an RDD's, so both change where they are known."""
    if counted(seen, counters.FIRST_STAGE):
        return SMALLER_INPUTS(seen)
    reason = "Gives each task less data after a shuffle, unless one key has most of it."
    changes = Raise(keys.SHUFFLE_PARTITIONS, reason, factor=_MORE_DATA)(seen)
    if changes and (
        now := int(seen.settings.amount(keys.PARALLELISM) or counted(seen, counters.STAGE_TASKS))
    ):
        reason, was = (
            "The same for RDDs that name no number of their own.",
            seen.settings.value(keys.PARALLELISM),
        )
        changes.append(change(seen, keys.PARALLELISM, "raise", str(_MORE_DATA * now), was, reason, True))
    return changes


MORE_RDD_PARTITIONS = Raise(
    keys.PARALLELISM, "Gives each task of an RDD less data, as repartition() does.", factor=4
)


def fewer_cores(times: int = 2) -> Cure:
    def cure(seen: Evidence) -> list[Change]:
        if seen.jvm.heap is not keys.MEMORY["executor"]:
            return []
        cores, least = (
            int(seen.settings.amount(key, least=True) or 0) for key in (keys.CORES, keys.TASK_CPUS)
        )
        fewer = max(cores // times // (least or 1), 1) * (least or 1)
        reason = (
            "The tasks that run at once share one executor's memory. Run more executors to keep their number."
        )
        lowered = change(
            seen, keys.CORES, "lower", str(fewer) if cores else None, str(cores or "") or None, reason, True
        )
        return [lowered] if fewer < cores or not cores else []

    return cure


FEWER_CORES = fewer_cores()
