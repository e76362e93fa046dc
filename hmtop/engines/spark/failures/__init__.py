"""How Spark fails: on YARN, standalone, on Kubernetes, in local mode and from Python or R."""

from hmtop.engines.knowledge import Dialect, Knowledge
from hmtop.engines.spark.failures import allocations, jvms, wordings

KNOWLEDGE = Knowledge(
    "spark",
    marks=r"apache\.spark\b|\bspark\.(?:executor|driver|yarn|sql|kubernetes|master|memory)\b|SparkContext|pyspark"
    r"|spark-(?:submit|shell|sql|class|kubernetes)|in stage \d+\.\d|ExecutorLostFailure|Lost executor"
    r"|TaskSetManager"
    r"|YarnAllocator|Yarn(?:Cluster)?Scheduler|\bpy4j|\[Stage \d+:|sparklyr|SparkException|SparkApplication"
    r"|DAGScheduler|BlockManager|killed by YARN for exceeding|yarn\.Client\b|-exec-\d+\b|\bspark\S*-driver\b"
    r"|HeartbeatReceiver|FileFormatWriter|TaskMemoryManager|MemoryStore|dispatcher-event-loop|CoarseGrained"
    r"|SparkUncaught|SparkSubmit|SparkSession|Executor task launch|\bspark-default",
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
