"""MapReduce's own guards, and its words for failures that are not of memory."""

from hmtop.engines.knowledge import Cure, Knob, Proof, Sign, unrelated
from hmtop.engines.mapreduce.failures.jvms import LARGER_SPLITS, SORT_MB
from hmtop.engines.remedies import WHOLE_LOG, refused

_REFUSED = (
    r" capability (?:required )?is more than the supported max container capability"
    r"(?:.{0,80}?Re\w+: ?(?:<memory:)?(?P<need_mb>\d+).{0,60}?Capability: ?(?:<memory:)?(?P<limit_mb>\d+))?"
)

SIGNS = (
    *(
        refused(
            kind + _REFUSED,
            kind,
        )
        for kind in ("map", "reduce")
    ),
    Sign(
        r"Invalid \W?(?:mapreduce\.task\.)?io\.sort\.mb",
        "limit",
        "sort-buffer",
        "The sort buffer is one array, so it may not pass 2047M.",
        (Cure(SORT_MB, "lower", "It must also leave room in the heap.", heap_share=0.3),),
        victim="map",
    ),
    Sign(
        r"maxSingleShuffleLimit should be less than mergeThreshold",
        "limit",
        "shuffle-segments",
        "Reducers refuse to start when one segment may be larger than what starts a merge.",
        (
            Cure(
                Knob("mapreduce.reduce.shuffle.memory.limit.percent", "ratio", "0.25"),
                "lower",
                "It must be below mapreduce.reduce.shuffle.merge.percent.",
                factor=4,
            ),
        ),
        victim="reduce",
        when=r"^(?!.*apache\.tez)",
    ),
    Sign(
        r"Split metadata size exceeded",
        "limit",
        "many-splits",
        "The job has more splits than the master agrees to load.",
        (
            Cure(
                Knob("mapreduce.job.split.metainfo.maxsize", "bytes", "10000000", flags=("size exceeded",)),
                "raise",
                "Lifts the guard. The master then needs the heap for that many tasks.",
                factor=10,
            ),
            LARGER_SPLITS,
            "more-heap",
        ),
        victim="master",
    ),
    unrelated(
        r"Timed out after \d+ secs|failed to report status for \d+ seconds",
        "timeout",
        "It reported no progress within mapreduce.task.timeout, so it was killed.",
        "Report progress from the slow step, or raise mapreduce.task.timeout. A nearly full heap can stall a"
        " task too: `GC time elapsed` close to its running time would show that.",
    ),
    unrelated(
        r"Too many counters",
        "counters",
        "The job made more counters than are allowed.",
        "Use fewer, or raise mapreduce.job.counters.max on the cluster.",
    ),
    unrelated(
        r"subprocess (?:failed|exited) with code (?!137|143)\d+",
        "script",
        "The streaming script ended with an error.",
        f"Its own message is in the task's stderr. {WHOLE_LOG}",
    ),
    unrelated(
        r"Too many fetch.failures|Exceeded MAX_FAILED_UNIQUE_FETCHES",
        "fetch-failed",
        "Reducers could not fetch map output from a node.",
        "See that node's NodeManager log, its disks and its host name.",
        Proof.SEQUEL,
    ),
    unrelated(
        r"Status : FAILED|failed with state (?:FAILED|KILLED)|Job failed as tasks failed"
        r"|Streaming Command Failed"
        r"|Job failed!|Job not successful",
        "unproven",
        "The job failed, and the text does not say why.",
        f"The reason is in the log of the task that failed first. {WHOLE_LOG}",
        Proof.SILENT,
    ),
)

CUES = (
    *("supported max c", 'Invalid "mapreduce.task.io', 'Invalid "io.sort', "should be less than merge"),
    *(
        "Split metadata ",
        "Timed out after",
        "failed to report status",
        "Too many counters",
        "subprocess failed",
    ),
    *("Too many fetch-", "Too many fetch ", "MAX_FAILED_UNIQUE", "Status : FAILED", "as tasks failed"),
)
