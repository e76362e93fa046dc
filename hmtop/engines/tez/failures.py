"""How Tez fails, alone and under Hive or Pig."""

from hmtop.engines.knowledge import (
    Clue,
    Culprit,
    Cure,
    Knob,
    Knowledge,
    Proof,
    Sign,
    Victim,
    Weight,
    unrelated,
)
from hmtop.engines.operators.failures.allocations import HIVE, MORE_HIVE_REDUCERS, SMALLER_MAP_JOINS
from hmtop.engines.remedies import WHOLE_LOG, refused

_SMALLER_SORT = Cure(
    Knob("tez.runtime.io.sort.mb", "mb", "100"),
    "lower",
    "The sort buffer is taken from the heap whole. A smaller one costs only more spills.",
    heap_share=0.3,
)
_SMALLER_UNORDERED = Cure(
    Knob("tez.runtime.unordered.output.buffer.size-mb", "mb", "100"),
    "lower",
    "A smaller buffer costs only more spills.",
    heap_share=0.1,
)
_SMALLER_SHUFFLE = Cure(
    Knob("tez.runtime.shuffle.fetch.buffer.percent", "ratio", "0.9"),
    "lower",
    "Fetched output may fill this share of the heap. The rest then goes to disk.",
)
_SMALLER_SEGMENTS = Cure(
    Knob("tez.runtime.shuffle.memory.limit.percent", "ratio", "0.25"),
    "lower",
    "Sends large segments straight to disk.",
)
_SMALLER_SPLITS = Cure(
    Knob("tez.grouping.max-size", "bytes", "1073741824"),
    "lower",
    "Gives each task that reads files less input. Keep tez.grouping.min-size below it.",
    factor=4,
    when=r"^(?!.*vertexName=Reducer)|vertexName=Map \d+, vertexId=\S+ diagnostics=\[Task",
)
_LARGER_SPLITS = Cure(
    Knob("tez.grouping.min-size", "bytes", "52428800"),
    "raise",
    "Makes fewer tasks to keep track of.",
    factor=4,
)
_MORE_REDUCERS = MORE_HIVE_REDUCERS._replace(when=r"vertexName=Reducer|ReduceRecord")
_HIVE_CONTAINER = Knob("hive.tez.container.size", "mb", "1024")
_IF_HIVE = Cure(
    _HIVE_CONTAINER,
    "raise",
    "If Hive runs the DAG, this is the container's size instead.",
    when=r"^(?!.*(?:apache\.pig|vertexName=|tez\.examples))",
)
_TASK = Victim(
    "task",
    "task",
    "a Tez task",
    Knob("tez.task.launch.cmd-opts", "options", "-Xmx819m"),
    Knob("tez.task.resource.memory.mb", "mb", "1024"),
    relief=(_IF_HIVE, _SMALLER_SORT, _SMALLER_SPLITS),
    native=(_IF_HIVE,),
    follows_container=True,
    usual=True,
)
_ATTEMPT = r"attempt_\d+_\d+_\d+_\d+_\d+_\d+"
_LIBRARY = r"tez\.runtime\.library\.common\."

KNOWLEDGE = Knowledge(
    "tez",
    marks=r"apache\.tez\.|TezTask|TezChild|vertex_\d+_\d+|\bdag_\d+_\d+|Vertex failed|\btez\.(?:am|task"
    r"|runtime)\."
    rf"|exec\.tez\.|hive\.tez\.|TezSession|{_ATTEMPT}|TaskAttempt \d+ failed",
    signs=(
        Sign(
            r"io\.sort\.mb \d+ should be larger than 0 and should be less than"
            r"(?: the available task memory \(MB\): ?(?P<heap_mb>\d+))?",
            "limit",
            "sort-buffer",
            "The sort buffer is set larger than the task's heap, so Tez refused to start it.",
            (_SMALLER_SORT, "more-heap"),
            victim="task",
        ),
        refused(
            r"TaskResource is beyond the cluster container capability"
            r"(?:.{0,200}?TaskResource=<memory:(?P<need_mb>\d+).{0,80}?<memory:(?P<limit_mb>\d+))?",
            "task",
        ),
        Sign(
            r"maxSingleShuffleLimit should be less than mergeThreshold",
            "limit",
            "shuffle-segments",
            "Tasks refuse to start when one segment may be larger than what starts a merge.",
            (_SMALLER_SEGMENTS,),
            victim="task",
            when=r"apache\.tez",
        ),
        unrelated(
            r"Attempt failed because it appears to make no progress|Session timed out, lastDAG"
            r"|TASK_HEARTBEAT_ERROR|Container container_\w+ timed out"
            rf"|AttemptID:{_ATTEMPT} Timed out",
            "timeout",
            "Tez gave up waiting for it.",
            "See tez.task.timeout-ms, tez.am.progress.stuck.interval-ms and, for an idle session,"
            " tez.session.am.dag.submit.timeout.secs. A full heap can silence a task too: its container's"
            " stderr would then have an OutOfMemoryError.",
        ),
        unrelated(
            r"Shuffle failed with too many fetch failures|failed due to output (?:read )?errors?|OUTPUT_LOST",
            "fetch-failed",
            "Tasks could not fetch the output of an earlier vertex.",
            "See the NodeManager log and the disks of the node that held it.",
            Proof.SEQUEL,
        ),
        unrelated(
            r"Vertex failed|DAG did not succeed|TezSession has already shutdown",
            "unproven",
            "The DAG failed, and the text does not say why.",
            f"The reason follows `TaskAttempt 0 failed` in the first vertex that failed. {WHOLE_LOG}",
            Proof.SILENT,
        ),
    ),
    clues=(
        Clue(
            r"TaskAttempt \d+ failed|(?:while|Failure while) running task|taskId=task_",
            "task",
            Weight.HEADING,
        ),
        Clue(r"ROOT_INPUT_INIT_FAILURE|initializer failed|AM_USERCODE_FAILURE", "master", Weight.HEADING),
        Clue(
            r"TezChild|tez\.runtime\.(?:task|library)\.|LogicalIOProcessor|tez\.TezProcessor",
            "task",
            Weight.BASE,
        ),
        Clue(
            r"app\.DAGAppMaster(?!\|)|at org\.apache\.tez\.dag\.app\.|HiveSplitGenerator\.",
            "master",
            Weight.BASE,
        ),
        Clue("Hash table loading exceeded memory limits", "task", Weight.BASE),
        Clue(r"\[(?:Dispatcher thread|InputInitializer|App Shared Pool)", "master", Weight.LIKELY),
        Clue(rf"exec\.tez\.\w*Record(?:Processor|Source)|vertexName=|{_ATTEMPT}", "task", Weight.LIKELY),
    ),
    culprits=(
        Culprit(
            r"(?:Pipelined|Default)Sorter\.(?:<init>|allocateSpace)|PipelinedSorter\$SortSpan\.<init>",
            "sort-buffer",
            "The sort buffer does not fit the heap beside what the task already holds.",
            (_SMALLER_SORT, "more-heap"),
        ),
        Culprit(
            r"UnorderedPartitionedKVWriter(?:\$WrappedBuffer\.<init>|\.<init>|\.getNextBuffer)",
            "output-buffer",
            "The buffer for unsorted output does not fit the heap beside what the task already holds.",
            (_SMALLER_UNORDERED, "more-heap"),
        ),
        Culprit(
            rf"{_LIBRARY}shuffle\.(?:orderedgrouped\.(?:MapOutput|MergeManager|Fetcher)|MemoryFetchedInput|Fetcher)",
            "shuffle-segments",
            "Fetched output of an earlier vertex filled the heap.",
            (_SMALLER_SHUFFLE, _SMALLER_SEGMENTS, "more-heap", _MORE_REDUCERS),
            words=r"error in shuffle in fetcher",
        ),
        Culprit(
            r"HiveSplitGenerator\.|MRInputAMSplitGenerator\.|TezSplitGrouper\.|OrcInputFormat\$\w*Split",
            "many-splits",
            "The list of input files and splits, which the master works out, filled its heap.",
            (
                "more-heap",
                Cure(
                    Knob("hive.exec.orc.split.strategy", "word"),
                    *("set", "Plans splits without reading every ORC footer.", "BI"),
                    when=r"\.orc\.",
                ),
                _LARGER_SPLITS,
            ),
            "Read fewer partitions, or compact small files.",
            encloses=True,
            words=r"ROOT_INPUT_INIT_FAILURE",
            only=("master",),
        ),
    ),
    victims=(
        _TASK._replace(
            heap=Knob("hive.tez.java.opts", "options", "-Xmx819m"),
            container=_HIVE_CONTAINER,
            native=(),
            relief=(SMALLER_MAP_JOINS, _MORE_REDUCERS, _SMALLER_SPLITS),
            when=rf"{HIVE}|vertexName=(?:Map|Reducer) \d|hive\.tez\.",
        ),
        _TASK,
        Victim(
            "master",
            "master",
            "Tez's application master",
            Knob("tez.am.launch.cmd-opts", "options", "-Xmx819m"),
            Knob("tez.am.resource.memory.mb", "mb", "1024"),
            relief=(_LARGER_SPLITS,),
            follows_container=True,
            advice="A session keeps its master, so set this before the session starts.",
        ),
    ),
    attempts=rf"{_ATTEMPT}|TaskAttempt \d+ failed",
    packages=("org.apache.tez.",),
    launcher_flags=r"-D(?:tez\.root\.logger|log4j\.configuratorClass|sun\.nio\.ch\.bugLevel)=",
    cues=(
        "should be larger than 0",
        "TaskResource is",
        "appears to make no",
        "too many fetch f",
        "Vertex failed, ",
    ),
)
