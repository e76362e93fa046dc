"""MapReduce's JVMs: how to tell them apart, and what sizes each."""

from hmtop.diagnosis.catalogue import HintWeight, JvmHint, JvmTable
from hmtop.diagnosis.cures import Lower, Raise, Set
from hmtop.diagnosis.evidence import Cure, Evidence, JvmKind
from hmtop.diagnosis.jvms import CLIENT_OPTS
from hmtop.diagnosis.sizer import BUFFER_SHARE
from hmtop.engines.mapreduce import keys
from hmtop.model.diagnosis import Change
from hmtop.model.key import Key
from hmtop.text import GIB, MIB

SMALLER_BUFFER = Lower(
    keys.SORT_MB,
    "The sort buffer is taken from the heap whole. A smaller one costs only more spills.",
    heap_share=BUFFER_SHARE,
)
_SPLIT = "mapreduce.input.fileinputformat.split"
SMALLER_SPLITS = Lower(
    Key(f"{_SPLIT}.maxsize", "int", "134217728", ("mapred.max.split.size",), unit=1),
    "Gives each map less input, which helps if it keeps what it reads.",
)
LARGER_SPLITS = Raise(
    Key(f"{_SPLIT}.minsize", "int", "134217728", ("mapred.min.split.size",), unit=1),
    "Makes fewer maps to keep track of. Many small files need CombineFileInputFormat instead.",
    factor=4,
)
MORE_REDUCERS = Raise(keys.REDUCES, "Gives each reducer less data, unless one key has most of it.", factor=4)
_NOT_UBER = Set(Key("mapreduce.job.ubertask.enable", "bool"), "Gives each task a JVM of its own.", "false")
MASTER = JvmKind(
    *("master", "master", "the application master", keys.MASTER_OPTS, keys.MASTER_MB),
    relief=(LARGER_SPLITS,),
    stock_heap=GIB,
    advice="The master's heap grows with the number of tasks.",
)
_LAUNCHER = JvmKind(
    *("launcher", "client", "Oozie's launcher", Key("oozie.launcher.mapreduce.map.java.opts", "opts")),
    Key("oozie.launcher.mapreduce.map.memory.mb", "int", "1024", unit=MIB),
    advice="Oozie 5 calls these oozie.launcher.javaopts and oozie.launcher.memory.mb.",
)
_HADOOP_1 = (
    r"mapred\.Child\b|mapred\.JobClient:|ReduceCopier|mapred\.TaskTracker\b|TaskTree \[|mapred\.TaskRunner"
    r"|(?:attempt|task|job)_20\d{10}_"
)


def _crowding_buffer(seen: Evidence) -> list[Change]:
    crowds = seen.heap and (seen.settings.amount(keys.SORT_MB) or 0) > max(seen.heap / 3, 100 * MIB)
    return SMALLER_BUFFER(seen) if crowds and seen.jvm.name == "map" else []


def _tasks(kind: str, title: str, *relief: Cure) -> dict[str, JvmKind]:
    """By where it runs."""
    task = JvmKind(
        kind,
        kind,
        title,
        keys.OPTS[kind],
        keys.MEMORY_MB[kind],
        relief=relief,
        buffer=_crowding_buffer,
        usual=True,
    )
    local = JvmKind(kind, kind, f"{title} inside the client's JVM", CLIENT_OPTS, relief=relief, usual=True)
    uber = task._replace(
        title=f"{title} inside the application master", heap=keys.MASTER_OPTS, container=keys.MASTER_MB
    )
    return {
        "local": local._replace(
            when=r"LocalJobRunner|job_local|attempt_local",
            advice="In local mode the tasks' own settings size no heap.",
        ),
        "master": uber._replace(
            relief=(_NOT_UBER, *relief), when=r"uber mode : true|uber-Subtask|LocalContainerLauncher"
        ),
        "slot": task._replace(when=_HADOOP_1, legacy=True),
        "task": task,
    }


TASKS = {
    "map": _tasks("map", "a map", SMALLER_BUFFER, SMALLER_SPLITS),
    "reduce": _tasks("reduce", "a reducer", MORE_REDUCERS),
}
_ID = r"(?:attempt|task)_(?:local)?\d*_\d+"


def _failed(letter: str) -> str:
    return (
        rf"{_ID}_{letter}_\d+(?:_\d+)?\W{{1,3}}(?:Status : FAILED|- exited|Timed out|Info:)"
        rf"|(?:report from|tipID=|Task failed|Task ID:|Error from|Child \S+ \d+) ?{_ID}_{letter}_"
    )


TABLE = JvmTable(
    "mapreduce",
    4,
    r"_[mr]_\d{6}|mapred(?:uce)?\.Job(?:Client)?\b|MRAppMaster|YarnChild|MapRedTask|MapredLocalTask|PipeMapRed"
    r"|\bjob_(?:local)?\d+_\d+|mapReduceLayer|hadoop\.streaming|streaming\.StreamJob|Streaming Command Failed"
    r"|hadoop\.mapred(?:uce)?\.|mapreduce\.(?:map|reduce)\.|Diagnostic Messages for this Task|Stage-\d+ map ="
    r"|Error: (?:Java heap space|GC overhead limit)(?<!MemoryError: Java heap space)"
    r"(?<!MemoryError: GC overhead limit)|Container killed by the ApplicationMaster",
    (*TASKS["map"].values(), *TASKS["reduce"].values(), MASTER, _LAUNCHER),
    (
        JvmHint("map", HintWeight.HEADING, rf"{_failed('m')}|failedMaps: ?[1-9]|failed Map Tasks exceeded"),
        JvmHint(
            "reduce",
            HintWeight.HEADING,
            rf"{_failed('r')}|failedReduces: ?[1-9]|failed Reduce Tasks exc|in shuffle in \w+#",
        ),
        JvmHint("map", HintWeight.BASE, r"mapred\.MapTask(?:\.run|\$)|mapred\.MapRunner\.|mr\.ExecMapper\."),
        JvmHint(
            "reduce", HintWeight.BASE, r"mapred\.ReduceTask[.$]|mapreduce\.task\.reduce\.|mr\.ExecReducer\."
        ),
        JvmHint(
            "map",
            HintWeight.LIKELY,
            rf"{_ID}_m_|Mapper\.(?:run|map|setup|configure)\(|Failed map tasks=|PipeMapper",
        ),
        JvmHint(
            "reduce",
            HintWeight.LIKELY,
            rf"{_ID}_r_|Reducer\.(?:run|reduce|setup)\(|Failed reduce tasks=|PipeReducer",
        ),
        JvmHint("map", HintWeight.HINT, r"map (?:= )?\d\d?%,? reduce|mapred\.MapTask:"),
        JvmHint("reduce", HintWeight.HINT, r"map (?:= )?100%,? reduce (?:= )?[1-9]\d?%|mapred\.ReduceTask:"),
        JvmHint(
            "master",
            HintWeight.BASE,
            r"v2\.app\.MRAppMaster(?!:)|at org\.apache\.hadoop\.mapreduce\.(?:v2\.app|jobhistory)\.",
        ),
        JvmHint(
            "master",
            HintWeight.BASE,
            r"Error starting MRAppMaster|Thread\[(?:AsyncDispatcher|RMCommunicator|eventHandling)",
        ),
        JvmHint("master", HintWeight.HINT, r"MRAppMaster|v2\.app\."),
        JvmHint("client", HintWeight.BASE, r"mapreduce\.JobSubmitter\.|mapred\.JobClient\.(?:submit|write)"),
        JvmHint(
            "launcher",
            HintWeight.HEADING,
            r"oozie\.action\.hadoop\.Launcher(?:Mapper|AM)\.|Failing Oozie Launcher",
        ),
    ),
    ("mapreduce.", "mapred.", "io.sort.", "yarn.app.", "oozie."),
    attempts=r"attempt_(?:local)?\d*_\d+_[mr]_\d+_\d+",
    launcher_flags=r"-D(?:hadoop\.(?:tasklog\.\w+|log\.dir|metrics\.log\.level)|java\.net\.preferIPv4Stack)=",
)
