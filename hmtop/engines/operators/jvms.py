"""The clients and servers of Hive and Pig, whichever engine runs their tasks."""

from hmtop.diagnosis.catalogue import SOME_TASK, HintWeight, JvmHint, JvmTable
from hmtop.diagnosis.cures import Lower
from hmtop.diagnosis.evidence import JvmKind
from hmtop.diagnosis.jvms import CLIENT, HEAPSIZE
from hmtop.engines.operators import keys
from hmtop.model.key import Key
from hmtop.text import MIB

HIVE = (
    r"hive\.ql\.(?:exec|Driver|parse)|hive\.(?:cli|service)\.|FAILED: Execution Error|Stage-\d+ map =|\bhive>"
    r"|jdbc:hive2|Diagnostic Messages for this Task|Hive Runtime Error|launch local task to process map join"
)
HIVE_ON_TEZ = rf"{HIVE}|vertexName=(?:Map|Reducer) \d|hive\.tez\."
SET = "SET {key}={value};"
_PIG = r"org\.apache\.pig\.|\bgrunt>|Pig Stack Trace|ERROR 2998|vertexName=scope-"
_NOT_SPARK = r"^(?!.*apache\.spark\.sql).*?"
SMALLER_MAP_JOINS = Lower(
    keys.HIVE_JOIN_BYTES,
    "Fewer tables are then joined in memory, where they take many times their estimated size.",
    factor=4,
    heap_share=0.1,
)
MORE_HIVE_REDUCERS = Lower(
    Key("hive.exec.reducers.bytes.per.reducer", "int", "256000000", unit=1),
    "Makes more reducers, each with less data, unless one key has most of it.",
    when=r"vertexName=Reducer|ReduceRecord",
)
_RESTART = "No setting of the query reaches it. Set this in hive-env.sh, and restart HiveServer2 or the CLI."
TABLE = JvmTable(
    rank=98,
    kinds=(
        CLIENT._replace(
            title="Pig's client", heap=Key("PIG_HEAPSIZE", "int", unit=MIB, scope="shell"), when=_PIG
        ),
        CLIENT._replace(name="server", title="Hive's client", when=r"CliDriver|\bhive>"),
        JvmKind("server", "client", "Hive's own process", HEAPSIZE, advice=_RESTART),
    ),
    clues=(
        JvmHint("server", HintWeight.HEADING, r"return code -101 from"),  # an error in Hive's own process
        JvmHint(
            SOME_TASK,
            HintWeight.HEADING,
            r"Backend error|from backed error|Diagnostic Messages for this Task",
        ),
        JvmHint(
            "client",
            HintWeight.BASE,
            r"hive\.beeline\.|MapredLocalTask|launch local task to process map join",
        ),
        JvmHint(
            "client",
            HintWeight.LIKELY,
            r"hive\.cli\.CliDriver\.|hive\.ql\.(?:parse|optimizer)\.|pig\.Main\.|ERROR 2998",
        ),
        JvmHint(
            "client", HintWeight.LIKELY, r"pig\.(?:PigServer|tools\.grunt\.\w+|parser\.\w+|newplan\.\S+)\."
        ),
        JvmHint(
            "server",
            HintWeight.LIKELY,
            r"at org\.apache\.hive\.service\.|Thread\W+HiveServer2-|HiveMetaStore\$HMSHandler",
        ),
    ),
    templates=((f"{_NOT_SPARK}(?:{HIVE_ON_TEZ})", SET), (f"{_NOT_SPARK}(?:{_PIG})", "SET {key} '{value}';")),
    packages=r"org\.apache\.(?:hive|pig|orc|parquet)|parquet",
)
