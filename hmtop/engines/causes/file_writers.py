import math
import re

from hmtop.diagnosis.conclusion import is_users
from hmtop.diagnosis.cures import Lower, Set, back_to_default, either, less_work
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Frame, Message, Rewrite, Rule
from hmtop.engines.buffers import in_own_code, operators_of
from hmtop.engines.operators import keys
from hmtop.engines.operators.allowances import crowded_with_files
from hmtop.engines.spark import keys as spark
from hmtop.engines.spark import rewrites
from hmtop.engines.spark.growth import flagged_inputs, leaked
from hmtop.model.diagnosis import Change
from hmtop.model.readings import Readings
from hmtop.text import count, size

_MANY = 8
_WRITING = r"FileFormatDataWriter|WritingSparkTask|ParquetOutputWriter"
_UNSORTED = "DynamicPartitionDataConcurrentWriter"
_ONE_AT_A_TIME = "Sorts rows by partition, so one file is open at a time."
_BUFFERS_LESS = "Each writer then buffers less."
_ROW_GROUP = Lower(keys.PARQUET_ROW_GROUP, _BUFFERS_LESS, factor=4)


def _sorted_partitions(seen: Evidence) -> list[Change]:
    """Hive 4 rejects the older setting, and older releases the newer. Spark sorts by default."""
    if seen.engine == "spark" and (seen.settings.amount(spark.OPEN_WRITERS) or seen.holds(_UNSORTED)):
        return Lower(spark.OPEN_WRITERS, _ONE_AT_A_TIME, "0")(seen)
    new = Set(keys.HIVE_SORTED_PARTITIONS, f"{_ONE_AT_A_TIME} It is for Hive 4 and later.", "1")
    old = Set(keys.HIVE_OLD_SORTED_PARTITIONS, f"{_ONE_AT_A_TIME} It is for Hive 3 and earlier.", "true")
    if seen.readings and (state := operators_of(seen.readings)).listed:
        return (new if state.modern else old)(seen) if state.writers != 1 else []
    if not seen.holds(r"FileSinkOperator") or seen.holds(r"spark\.sql\."):
        return []
    if seen.holds(r"hive-exec-[0-3]\.|ql\.io\.orc\.(?:OutStream|WriterImpl\$|DynamicByte)"):
        return old(seen)
    return new(seen) if seen.holds(r"hive-exec-[4-9]\.") else either(new, old)(seen)


def _oversized_row_group(seen: Evidence) -> int:
    """One that Spark was told to write, and of which the running tasks' writers cannot each hold one."""
    stated = int(seen.settings.amount(spark.ROW_GROUP) or 0) * (seen.engine == "spark")
    cores = seen.settings.amount(spark.CORES) or 1
    return (
        stated
        if stated > int(spark.ROW_GROUP.default or 0) and 3 * stated * cores > (seen.heap or math.inf)
        else 0
    )


def _usual_row_group(seen: Evidence) -> list[Change]:
    return back_to_default(spark.ROW_GROUP, _BUFFERS_LESS)(seen) if _oversized_row_group(seen) else []


class FileWriters(Rule):
    """A task that writes many partitions has a file open for each, and each buffers a row group.

    Evidence: A stack in a Parquet or ORC writer, or many open files in the log.
    Cures: Sort by partition first, raise the heap, or write smaller row groups.
    """

    summary, rank = "Open files filled the heap. Each buffers a stripe or a row group.", 40
    cures = (_usual_row_group, _sorted_partitions, MORE_HEAP, less_work)
    advice = (
        "Each partition has a file, so have each task write fewer partitions, as by sorting on them first."
    )
    operators = ("write",)
    messages = (
        Message(
            r"New Memory allocation \d+ bytes is smaller than the minimum allocation",
            *(
                "limit",
                "So many Parquet files are open that each one's share of the heap is too small to write"
                " with.",
            ),
            (_sorted_partitions, MORE_HEAP),
        ),
    )
    frames = (
        Frame(
            r"orc\.(?:impl\.)?(?:writer\.|WriterImpl|OutStream|PhysicalFsWriter|Dynamic\w+Array|StringRedBlackTree)",
            cures=(_sorted_partitions, MORE_HEAP, Lower(keys.ORC_STRIPE, _BUFFERS_LESS, factor=4), less_work),
        ),
        Frame(
            r"parquet\.(?:hadoop\.(?:\w*Writer|ColumnChunkPageWriteStore)|column\.\S*Writer|bytes\.CapacityByteArray)"
            r"|iceberg\.\S*(?:Fanout\w*|Parquet)Writer",
            cures=(_usual_row_group, _sorted_partitions, MORE_HEAP, _ROW_GROUP, less_work),
        ),
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        if seen.engine == "spark":
            return self._in_spark(seen, readings)
        state, own_code = operators_of(readings), in_own_code(readings)
        many = (
            state.writers >= _MANY and not own_code and seen.by_stack not in ("hash-aggregation", "hot-key")
        )
        if seen.engine == "tez":
            blamed = many or (self.in_stack(readings) and state.writers != 1)
        else:
            blamed = seen.jvm.name == "map" and crowded_with_files(state, readings.plan.max_heap)
        return (
            f"It opened {count(state.writers, 'file')}, whose buffers do not fit the heap."
            if blamed
            else None
        )

    def _in_spark(self, seen: Evidence, readings: Readings) -> str | None:
        """A writer's buffers fill slowly, so the last allocation is often that of a row on its way there."""
        if flagged_inputs(readings).kind == "driver" or any(map(is_users, seen.frames)) or leaked(readings):
            return None
        if (group := _oversized_row_group(seen)) and re.search(_WRITING, readings.frames):
            return f"A writer buffers a whole row group, and one of {size(group)} is too much for the heap."
        return self.summary if seen.by_stack == self.name else None

    def advice_for(self, advice: str, seen: Evidence) -> str:
        return "" if _oversized_row_group(seen) else advice

    def rewrite(self, seen: Evidence) -> Rewrite | None:
        fans_out = seen.engine == "spark" and any("Fanout" in frame for frame in seen.frames)
        return rewrites.SORT_TO_WRITE if fans_out else None
