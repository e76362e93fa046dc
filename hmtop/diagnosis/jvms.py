"""The JVMs of a Hadoop cluster that belong to no engine."""

from hmtop.diagnosis.catalogue import HintWeight, JvmHint, JvmTable
from hmtop.diagnosis.evidence import JvmKind
from hmtop.model.key import Key
from hmtop.text import GIB, MIB

CLIENT_OPTS = Key("HADOOP_CLIENT_OPTS", "opts", flags=("HADOOP_OPTS",), scope="shell")
HEAPSIZE = Key("HADOOP_HEAPSIZE", "int", unit=MIB, scope="shell")
CLIENT = JvmKind("client", "client", "the client", CLIENT_OPTS, stock_heap=GIB)
ANY_JVM = JvmKind("jvm", "unknown", "a JVM", Key("-Xmx", "size", unit=1, scope="java"), stock_heap=GIB)
_DAEMON = "No setting of the job reaches a daemon. Set this in its *-env.sh, and restart it."
_CONTAINER = r"container_(?:e\d+_)?\d+_\d+_\d+_"

TABLE = JvmTable(
    rank=99,
    kinds=(
        CLIENT,
        JvmKind("daemon", "unknown", "one of the cluster's daemons", HEAPSIZE, advice=_DAEMON),
        ANY_JVM,
    ),
    clues=(
        JvmHint("master", HintWeight.HEADING, r"AM Container for appattempt"),
        JvmHint("master", HintWeight.BASE, rf"containerID={_CONTAINER}0+1\b"),
        JvmHint("master", HintWeight.HINT, rf"Container: {_CONTAINER}0+1 on"),
        JvmHint(
            "client",
            HintWeight.LIKELY,
            r"hadoop\.util\.RunJar\.(?:main|run)|hadoop\.fs\.FsShell\.|sqoop\.Sqoop\.|tools\.DistCp\.",
        ),
        JvmHint(
            "daemon",
            HintWeight.LIKELY,
            r"at org\.apache\.hadoop\.(?:hdfs\.server\.(?:namenode|datanode)\.|mapreduce\.v2\.hs\."
            r"|yarn\.server\.(?:resourcemanager|timeline)\.|hbase\.regionserver\.HRegionServer"
            r"|hadoop\.mapred\.(?:JobTracker|JobInProgress)\.)",
        ),
    ),
    templates=(("", "-D{key}={quoted}"),),
    attempts=rf"{_CONTAINER}\d+",
    packages=r"javax?|jdk|sun|scala|io\.(?:netty|airlift|delta)|net\.jpountz|software\.amazon|shaded|oracle"
    r"|org\.apache\.(?:hadoop|avro|commons|log4j|logging|thrift|xerces|http|iceberg|hudi|kafka|sqoop|beam)"
    r"|org\.(?:slf4j|codehaus|xerial|postgresql|rocksdb)|com\.(?:sun|ctc|fasterxml|google|esotericsoftware|ning"
    r"|github\.luben|amazon(?:aws)?|mysql|microsoft|databricks)",
    launcher_flags=r"-D(?:java\.io\.tmpdir|log4j\.configuration\w*|yarn\.app\.[\w.]+|hadoop\.root\.\w+)=",
)
