"""MapReduce's JVMs: how to tell them apart, and what sizes each."""

from hmtop.engines.knowledge import Clue, Cure, Knob, Victim, Weight

SORT_MB = Knob("mapreduce.task.io.sort.mb", "mb", "100", ("io.sort.mb",), most="2047")
SMALLER_BUFFER = Cure(
    SORT_MB,
    "lower",
    "The sort buffer is taken from the heap whole. A smaller one costs only more spills.",
    heap_share=0.3,
)
SMALLER_SPLITS = Cure(
    Knob("mapreduce.input.fileinputformat.split.maxsize", "bytes", "134217728", ("mapred.max.split.size",)),
    "lower",
    "Gives each map less input, which helps if it keeps what it reads.",
)
LARGER_SPLITS = Cure(
    Knob("mapreduce.input.fileinputformat.split.minsize", "bytes", "134217728", ("mapred.min.split.size",)),
    "raise",
    "Makes fewer maps to keep track of. Many small files need CombineFileInputFormat instead.",
    factor=4,
)
MORE_REDUCERS = Cure(
    Knob("mapreduce.job.reduces", "count", "1", ("mapred.reduce.tasks",), ("number of reducers",)),
    "raise",
    "Gives each reducer less data, unless one key has most of it.",
    factor=4,
)
SMALLER_SHUFFLE = Cure(
    Knob(
        "mapreduce.reduce.shuffle.input.buffer.percent",
        *("ratio", "0.7", ("mapred.job.shuffle.input.buffer.percent",)),
    ),
    "lower",
    "Fetched map output may fill this share of the heap, whatever its size. The rest then goes to disk.",
)

_CHILD_OPTS = "mapred.child.java.opts"
_CLIENT = Knob("HADOOP_CLIENT_OPTS", "options", flags=("HADOOP_OPTS",), scope="shell")
_MASTER_HEAP = Knob("yarn.app.mapreduce.am.command-opts", "options", "-Xmx1024m")
_MASTER_CONTAINER = Knob("yarn.app.mapreduce.am.resource.mb", "mb", "1536")
_LOCAL = r"LocalJobRunner|job_local|attempt_local"
_UBER = r"uber mode : true|uber-SubtaskRunner|LocalContainerLauncher"
_HADOOP_1 = (
    r"mapred\.Child\b|mapred\.JobClient:|ReduceCopier|mapred\.TaskTracker\b|TaskTree \[|mapred\.TaskRunner"
    r"|(?:attempt|task|job)_20\d{10}_"
)
_BOTH_HEAPS = Cure(
    Knob(_CHILD_OPTS, "options", "-Xmx820m"),
    "raise",
    "Sets the heap of maps and reducers alike, in any release.",
)
_NOT_UBER = Cure(
    Knob("mapreduce.job.ubertask.enable", "word"), "set", "Gives each task a JVM of its own.", "false"
)


def _tasks(kind: str, title: str, relief: tuple[Cure, ...]) -> tuple[Victim, ...]:
    heap = Knob(
        f"mapreduce.{kind}.java.opts",
        "options",
        "-Xmx820m",
        (f"mapred.{kind}.child.java.opts",),
        (_CHILD_OPTS,),
    )
    container = Knob(f"mapreduce.{kind}.memory.mb", "mb", "1024", (f"mapred.job.{kind}.memory.mb",))
    task = Victim(kind, kind, title, heap, container, relief=relief, usual=True)
    return (
        task._replace(
            title=f"{title} inside the client's JVM",
            heap=_CLIENT,
            container=None,
            when=_LOCAL,
            advice="In local mode the tasks' own java.opts and memory.mb have no effect.",
        ),
        task._replace(
            title=f"{title} inside the application master",
            heap=_MASTER_HEAP,
            container=_MASTER_CONTAINER,
            relief=(_NOT_UBER, *relief),
            when=_UBER,
        ),
        task._replace(relief=(_BOTH_HEAPS, *relief), when=_HADOOP_1, legacy=True),
        task,
    )


VICTIMS = (
    *_tasks("map", "a map", (SMALLER_BUFFER, SMALLER_SPLITS)),
    *_tasks("reduce", "a reducer", (MORE_REDUCERS,)),
    Victim(
        "master",
        "master",
        "the application master",
        _MASTER_HEAP,
        _MASTER_CONTAINER,
        relief=(LARGER_SPLITS,),
        advice="The master's heap grows with the number of tasks.",
    ),
    Victim(
        "launcher",
        "client",
        "Oozie's launcher",
        Knob("oozie.launcher.mapreduce.map.java.opts", "options", "-Xmx200m"),
        Knob("oozie.launcher.mapreduce.map.memory.mb", "mb", "1024"),
        advice="Oozie 5 calls these oozie.launcher.javaopts and oozie.launcher.memory.mb.",
    ),
)

_ID = r"(?:attempt|task)_(?:local)?\d*_\d+"
CLUES = (
    Clue(
        rf"{_ID}_m_\d+(?:_\d+)?\W{{1,3}}(?:Status : FAILED|- exited|Timed out|Info:)", "map", Weight.HEADING
    ),
    Clue(
        rf"{_ID}_r_\d+(?:_\d+)?\W{{1,3}}(?:Status : FAILED|- exited|Timed out|Info:)",
        "reduce",
        Weight.HEADING,
    ),
    Clue(rf"(?:report from|tipID=|Task failed|Task ID:|Error from) ?{_ID}_m_", "map", Weight.HEADING),
    Clue(rf"(?:report from|tipID=|Task failed|Task ID:|Error from) ?{_ID}_r_", "reduce", Weight.HEADING),
    Clue(rf"Child \S+ \d+ {_ID}_m_|failedMaps: ?[1-9]|failed Map Tasks exceeded", "map", Weight.HEADING),
    Clue(
        rf"Child \S+ \d+ {_ID}_r_|failedReduces: ?[1-9]|failed Reduce Tasks exceeded|in shuffle in \w+#",
        "reduce",
        Weight.HEADING,
    ),
    Clue(r"mapred\.MapTask(?:\.run|\$)|mapred\.MapRunner\.|mr\.ExecMapper\.", "map", Weight.BASE),
    Clue(r"mapred\.ReduceTask[.$]|mapreduce\.task\.reduce\.|mr\.ExecReducer\.", "reduce", Weight.BASE),
    Clue(
        rf"{_ID}_m_|Mapper\.(?:run|map|setup|configure)\(|Failed map tasks=|PipeMapper", "map", Weight.LIKELY
    ),
    Clue(
        rf"{_ID}_r_|Reducer\.(?:run|reduce|setup)\(|Failed reduce tasks=|PipeReducer", "reduce", Weight.LIKELY
    ),
    Clue(r"map (?:= )?\d\d?%,? reduce|mapred\.MapTask:", "map", Weight.HINT),
    Clue(r"map (?:= )?100%,? reduce (?:= )?[1-9]\d?%|mapred\.ReduceTask:", "reduce", Weight.HINT),
    Clue(
        r"v2\.app\.MRAppMaster(?!:)|at org\.apache\.hadoop\.mapreduce\.(?:v2\.app|jobhistory)\.",
        "master",
        Weight.BASE,
    ),
    Clue(
        r"Error starting MRAppMaster|Thread\[(?:AsyncDispatcher|RMCommunicator|eventHandling)",
        "master",
        Weight.BASE,
    ),
    Clue(r"MRAppMaster|v2\.app\.", "master", Weight.HINT),
    Clue(r"mapreduce\.JobSubmitter\.|mapred\.JobClient\.(?:submit|write)", "client", Weight.BASE),
    Clue(
        r"oozie\.action\.hadoop\.Launcher(?:Mapper|AM)\.|Failing Oozie Launcher", "launcher", Weight.HEADING
    ),
)
