"""How any JVM fails, and what YARN, Kubernetes and Linux say when they end one."""

from hmtop.engines.generic.failures import lookalikes, shortages
from hmtop.engines.knowledge import Clue, Culprit, Dialect, Knob, Knowledge, Victim, Weight

_CONTAINER = r"container_(?:e\d+_)?\d+_\d+_\d+_"
_DAEMONS = (
    r"hdfs\.server\.(?:namenode|datanode)\.|yarn\.server\.(?:resourcemanager|timeline)\."
    r"|hbase\.regionserver\.HRegionServer|mapreduce\.v2\.hs\.|hadoop\.mapred\.(?:JobTracker|JobInProgress)\."
)

KNOWLEDGE = Knowledge(
    signs=(*shortages.SIGNS, *lookalikes.SIGNS),
    clues=(
        Clue(r"AM Container for appattempt", "master", Weight.HEADING),
        Clue(rf"containerID={_CONTAINER}0+1\b", "master", Weight.BASE),
        Clue(rf"Container: {_CONTAINER}0+1 on", "master", Weight.HINT),
        Clue(r"hadoop\.util\.RunJar\.(?:main|run)|hadoop\.fs\.FsShell\.", "client", Weight.LIKELY),
        Clue(rf"at org\.apache\.hadoop\.(?:{_DAEMONS})", "daemon", Weight.LIKELY),
    ),
    culprits=(
        Culprit(
            r"hadoop\.util\.LineReader\.read|LineRecordReader\.next|SplitLineReader\.",
            "large-record",
            "The heap ran out while one line of input was read. The file may lack the expected line ends.",
            ("more-heap", shortages.SKIP_LONG_LINES),
            "Check the input's format, compression and record delimiter.",
        ),
        Culprit(
            r"fs\.s3a\.S3A(?:DataBlocks|FastOutputStream|BlockOutputStream)",
            "upload-buffers",
            "Blocks that wait for upload to S3 are buffered in memory.",
            (*shortages.BUFFER_ON_DISK, "more-heap"),
            shortages=("heap", "direct"),
        ),
    ),
    victims=(
        Victim(
            "client",
            "client",
            "the client",
            Knob("HADOOP_CLIENT_OPTS", "options", flags=("HADOOP_OPTS",), scope="shell"),
        ),
        Victim(
            "daemon",
            "unknown",
            "one of the cluster's daemons",
            Knob("HADOOP_HEAPSIZE", "mb", "1000", scope="shell"),
            advice="No setting of the job reaches a daemon. Set this in its *-env.sh, and restart it.",
        ),
        Victim("jvm", "unknown", "a JVM", Knob("-Xmx", "size", scope="java")),
    ),
    dialects=(Dialect("-D{key}={quoted}"),),
    attempts=rf"{_CONTAINER}\d+",
    packages=(
        *("java.", "javax.", "jdk.", "sun.", "com.sun.", "scala.", "org.apache.hadoop.", "org.apache.avro."),
        *("org.apache.commons.", "org.apache.log4j.", "org.apache.logging.", "org.apache.thrift."),
        *("org.apache.xerces.", "org.apache.http.", "org.slf4j.", "com.ctc.", "com.fasterxml.", "io.netty."),
        *("com.google.", "org.codehaus.", "com.esotericsoftware.", "org.xerial.", "net.jpountz."),
        *("com.github.luben.", "io.airlift.", "com.ning.", "com.amazonaws.", "software.amazon."),
    ),
    launcher_flags=r"-D(?:java\.io\.tmpdir|log4j\.configuration\w*|yarn\.app\.[\w.]+|hadoop\.root\.\w+)=",
    cues=(*shortages.CUES, *lookalikes.CUES),
)
