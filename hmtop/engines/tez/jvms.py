"""Tez's JVMs, alone and under Hive or Pig: how to tell them apart, and what sizes each."""

from hmtop.diagnosis.catalogue import HintWeight, JvmHint, JvmTable
from hmtop.diagnosis.cures import Lower, Raise
from hmtop.diagnosis.evidence import Evidence, JvmKind
from hmtop.diagnosis.sizer import BUFFER_SHARE
from hmtop.engines.operators.jvms import HIVE_ON_TEZ, MORE_HIVE_REDUCERS, SMALLER_MAP_JOINS
from hmtop.engines.tez import keys
from hmtop.model.diagnosis import Change
from hmtop.model.key import Key

SMALLER_SORT = Lower(
    keys.SORT_MB,
    "The sort buffer is taken from the heap whole. A smaller one costs only more spills.",
    heap_share=BUFFER_SHARE,
)
_SMALLER_SPLITS = Lower(
    Key("tez.grouping.max-size", "int", "1073741824", unit=1),
    "Gives each task that reads files less input. Keep tez.grouping.min-size below it.",
    factor=4,
    when=r"^(?!.*vertexName=Reducer)|vertexName=Map \d+, vertexId=\S+ diagnostics=\[Task",
)
LARGER_SPLITS = Raise(Key("tez.grouping.min-size", "int", "52428800", unit=1), "Makes fewer tasks.", factor=4)


def _if_hive(seen: Evidence) -> list[Change]:
    other = seen.inputs or seen.holds(r"apache\.pig|vertexName=|tez\.examples")
    return (
        []
        if other
        else Raise(keys.HIVE_MB, "If Hive runs the DAG, this is the container's size instead.")(seen)
    )


TASK = JvmKind(
    "task", "task", "a Tez task", keys.TASK_OPTS, keys.TASK_MB, follows_container=True, usual=True
)._replace(relief=(_if_hive, SMALLER_SORT, _SMALLER_SPLITS), native=(_if_hive,))
HIVE_TASK = TASK._replace(heap=keys.HIVE_OPTS, container=keys.HIVE_MB, native=(), when=HIVE_ON_TEZ)._replace(
    relief=(SMALLER_MAP_JOINS, MORE_HIVE_REDUCERS, _SMALLER_SPLITS)
)
MASTER = JvmKind(
    *("master", "master", "Tez's application master", keys.MASTER_OPTS, keys.MASTER_MB),
    relief=(LARGER_SPLITS,),
    follows_container=True,
    advice="A session keeps its master, so set this before the session starts.",
)
_ATTEMPT = r"attempt_\d+_\d+_\d+_\d+_\d+_\d+"
TABLE = JvmTable(
    "tez",
    3,
    r"apache\.tez\.|TezTask|TezChild|vertex_\d+_\d+|\bdag_\d+_\d+|Vertex failed|\btez\.(?:am|task|runtime)\."
    rf"|exec\.tez\.|hive\.tez\.|TezSession|{_ATTEMPT}|TaskAttempt \d+ failed",
    (HIVE_TASK, TASK, MASTER),
    (
        JvmHint(
            "task",
            HintWeight.HEADING,
            r"TaskAttempt \d+ failed|(?:while|Failure while) running task|taskId=task_",
        ),
        JvmHint(
            "master", HintWeight.HEADING, r"ROOT_INPUT_INIT_FAILURE|initializer failed|AM_USERCODE_FAILURE"
        ),
        JvmHint(
            "task",
            HintWeight.BASE,
            r"TezChild|tez\.runtime\.(?:task|library)\.|LogicalIOProcessor|tez\.TezProcessor",
        ),
        JvmHint(
            "master",
            HintWeight.BASE,
            r"app\.DAGAppMaster(?!\|)|at org\.apache\.tez\.dag\.app\.|HiveSplitGenerator\.",
        ),
        JvmHint("task", HintWeight.BASE, "Hash table loading exceeded memory limits"),
        JvmHint("master", HintWeight.LIKELY, r"\[(?:Dispatcher thread|InputInitializer|App Shared Pool)"),
        JvmHint(
            "task", HintWeight.LIKELY, rf"exec\.tez\.\w*Record(?:Processor|Source)|vertexName=|{_ATTEMPT}"
        ),
    ),
    ("tez.", "hive.tez."),
    attempts=rf"{_ATTEMPT}|TaskAttempt \d+ failed",
    packages=r"org\.apache\.tez",
    launcher_flags=r"-D(?:tez\.root\.logger|log4j\.configuratorClass|sun\.nio\.ch\.bugLevel)=",
)
