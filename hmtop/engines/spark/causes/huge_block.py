from hmtop.diagnosis.rule import Message, Rule
from hmtop.engines.spark.cures import FETCH_TO_DISK, MORE_RDD_PARTITIONS, more_partitions


class HugeBlock(Rule):
    """A partition or a shuffle block is larger than the 2 GiB that one buffer holds.

    Evidence: `Size exceeds Integer.MAX_VALUE`, or "Too large frame".
    Cures: Use more partitions, or fetch large blocks to disk.
    """

    summary = "One partition or shuffle block is larger than 2G, the most that fits a buffer."
    cures = (more_partitions, MORE_RDD_PARTITIONS, FETCH_TO_DISK)
    advice = "If more partitions do not help, one key has most of the rows."
    _WORDS = (
        r"Size exceeds Integer\.MAX_VALUE|(?:Too large frame"
        r"|Adjusted frame length exceeds 2147483647): \d{9,11}\b"
    )
    messages, cues = (Message(_WORDS, "limit", jvm="executor"),), "Too large frame"
