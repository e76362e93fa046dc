"""How Hive, Pig, ORC and Parquet fail, whichever engine runs them."""

from hmtop.engines.knowledge import (
    SOME_TASK,
    Clue,
    Cure,
    Dialect,
    Knob,
    Knowledge,
    Proof,
    Sign,
    Victim,
    Weight,
    unrelated,
)
from hmtop.engines.operators.failures.allocations import (
    CULPRITS,
    HADOOP,
    HIVE,
    JOIN,
    NO_MAP_JOINS,
    PIG,
    SMALLER_MAP_JOINS,
    SORTED_PARTITIONS,
)
from hmtop.engines.operators.guards import TOO_MANY_WRITERS
from hmtop.engines.remedies import WHOLE_LOG

_SIGNS = (
    Sign(
        r"MapJoinMemoryExhaustion|Hash table loading exceeded memory limits|Map local work exhausted memory"
        r"|Hash Table cannot grow any more|Attempting to expand the hash table to"
        r"|Hash table cannot be reloaded",
        "limit",
        "map-join",
        f"{JOIN} Hive stopped before the heap ran out.",
        (NO_MAP_JOINS, SMALLER_MAP_JOINS, "more-heap"),
    ),
    Sign(
        r"return code 3 from \S*MapredLocalTask|Execution failed with exit status: 3\b",
        "limit",
        "map-join",
        f"{JOIN} Hive's local task exits with 3 when it runs short of memory.",
        (NO_MAP_JOINS, SMALLER_MAP_JOINS, "more-heap"),
        Proof.IMPLIED,
        victim="client",
    ),
    Sign(
        r"Out of memory due to hash maps used in map-side aggregation",
        "heap",
        "",
        "The heap was full.",
        proof=Proof.IMPLIED,
    ),
    Sign(
        r"Replicated input files size: (?P<need>\d+) exceeds",
        "limit",
        "map-join",
        "The small side of a replicated join is larger than Pig allows.",
        (
            Cure(
                Knob("pig.join.replicated.max.bytes", "bytes", "1000000000"),
                *("raise", "Lifts the guard. Every task then needs the heap for it."),
                to="need",
            ),
        ),
        advice="Or drop USING 'replicated'.",
    ),
    Sign(
        TOO_MANY_WRITERS,
        "limit",
        "file-writers",
        "So many Parquet files are open that each one's share of the heap is too small to write with.",
        (*SORTED_PARTITIONS, "more-heap"),
        advice="Each partition has a file, so write fewer partitions from each task.",
    ),
    unrelated(
        r"FAILED: (?:Semantic|Parse)Exception|too many dynamic partitions",
        "query",
        "Hive refused the query.",
        "The message says what to change in it.",
    ),
    unrelated(
        r"FAILED: Execution Error|return code -?\d+ from org\.apache|ERROR (?:1066|2997|2244|2017):",
        "unproven",
        "The query failed, and the text does not say why.",
        f"The reason is in the log of the task that failed first. {WHOLE_LOG}",
        Proof.SILENT,
    ),
)

KNOWLEDGE = Knowledge(
    signs=_SIGNS,
    clues=(
        # -101 is for an error in Hive's own process.
        Clue(r"return code -101 from", "server", Weight.HEADING),
        Clue(r"Backend error|from backed error|Diagnostic Messages for this Task", SOME_TASK, Weight.HEADING),
        Clue(r"hive\.beeline\.", "client", Weight.BASE),
        Clue(r"MapredLocalTask|launch local task to process map join", "client", Weight.BASE),
        Clue(
            r"hive\.cli\.CliDriver\.|hive\.ql\.(?:parse|optimizer)\.|pig\.Main\.",
            "client",
            Weight.LIKELY,
        ),
        Clue(
            r"pig\.(?:PigServer|tools\.grunt\.\w+|parser\.\w+|newplan\.\S+)\.|ERROR 2998",
            "client",
            Weight.LIKELY,
        ),
        Clue(
            r"at org\.apache\.hive\.service\.|Thread\W+HiveServer2-|HiveMetaStore\$HMSHandler",
            "server",
            Weight.LIKELY,
        ),
    ),
    culprits=CULPRITS,
    victims=(
        Victim(
            "client", "client", "Pig's client", Knob("PIG_HEAPSIZE", "mb", "1000", scope="shell"), when=PIG
        ),
        Victim(
            "server",
            "client",
            "Hive's client",
            Knob("HADOOP_CLIENT_OPTS", "options", flags=("HADOOP_OPTS",), scope="shell"),
            when=r"CliDriver|\bhive>",
        ),
        Victim(
            "server",
            "client",
            "Hive's own process",
            Knob("HADOOP_HEAPSIZE", "mb", "256", scope="shell"),
            advice="No setting of the query reaches it. Set this in hive-env.sh, and restart HiveServer2"
            " or the CLI.",
        ),
    ),
    dialects=(
        Dialect("SET {key}={value};", rf"{HIVE}|vertexName=(?:Map|Reducer) \d|hive\.tez\.", HADOOP),
        Dialect("SET {key}={value};", r"hive\.ql\.exec\.spark\."),
        Dialect("SET {key} '{value}';", PIG, HADOOP),
    ),
    packages=("org.apache.hive.", "org.apache.pig.", "org.apache.orc.", "org.apache.parquet.", "parquet."),
    cues=(
        *("MapJoinMemoryExh", "loading exceeded", "work exhausted ", "expand the hash", "return code 3 from"),
        *(
            "failed with exit status: 3",
            "Replicated input",
            "due to hash maps",
            "New Memory allocation",
            "FAILED: Execution",
            "FAILED: Semantic",
        ),
    ),
)
