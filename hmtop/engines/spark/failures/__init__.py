"""How Spark fails: on YARN, standalone, on Kubernetes, in local mode and from Python or R."""

from hmtop.engines.knowledge import Dialect, Knowledge
from hmtop.engines.spark.failures import allocations, jvms, wordings

KNOWLEDGE = Knowledge(
    "spark",
    marks=r"apache\.spark\b|\bspark\.(?:executor|driver|yarn|sql|kubernetes|master|memory)\b|pyspark"
    r"|sparklyr|AWS ?Glue"
    r"|spark-(?:submit|shell|sql|class|kubernetes|defaults)(?![_\w])|in stage \d+\.\d|\[Stage \d+:|\bpy4j"
    r"|Spark(?:Context|Session|Submit|Exception|Application|Uncaught)|ExecutorLostFailure|Lost executor"
    r"|\b(?:TaskSetManager|YarnAllocator|Yarn(?:Cluster)?Scheduler|HeartbeatReceiver|FileFormatWriter)\b"
    r"|\b(?:TaskMemoryManager|MemoryStore|DAGScheduler|BlockManager(?:Master|Info)?):|CoarseGrained"
    r"|killed by YARN for exceeding| yarn\.Client:|dispatcher-event-loop|Executor task launch"
    rf"|{jvms.EXECUTOR_POD}|\bspark\S{{0,60}}-driver\b",
    signs=wordings.SIGNS,
    clues=jvms.CLUES,
    culprits=allocations.CULPRITS,
    victims=jvms.VICTIMS,
    dialects=(Dialect("--conf {pair}"),),
    attempts=r"task \d+\.\d+ in stage \d+\.\d+|Lost executor \d+",
    packages=(
        *("org.apache.spark.", "org.sparkproject.", "org.spark_project.", "py4j.", "com.twitter.chill."),
        *("org.apache.arrow.", "net.razorvine.", "org.json4s.", "com.univocity.", "akka.", "breeze."),
    ),
    launcher_flags=r"-Dspark\.|-XX:OnOutOfMemoryError|--add-opens|-XX:\+IgnoreUnrecognizedVMOptions|-server$"
    r"|-D(?:jdk\.reflect|java\.net\.preferIPv6|io\.netty\.tryReflection)|-Xm[xs]",
    cues=wordings.CUES,
)
