"""The line of the user's code that started a job, as Spark words it."""

import re
from typing import NamedTuple

from hmtop.engines.spark import algorithms

_SHORT = re.compile(r"([\w$<>]{1,60}) at ([^\n]{1,400}):(\d{1,7})")
_FRAME = re.compile(r"^(?:\S*/)?([\w.$<>]{1,300})\(([^():]{1,100})(?::(\d{1,7}))?\)", re.M)
_LIBRARIES = re.compile(
    r"(?:javax?|jdk|sun|scala|py4j|io\.delta|com\.databricks|org\.apache)\.(?!.*\.examples\.)"
)
_NOT_THE_USERS = re.compile(
    r"(?:Accessor(?:Impl)?|Future(?:Task)?|ForkJoin\w+|ThreadPoolExecutor|\bThread)\.(?:java|scala)$|<unknown>"
    r"|pyspark(?:\.zip)?/(?!examples)|[/\\]py4j/|(?:SQLExecution|PythonRDD|SparkHadoopWriter|Exec)\.scala$"
)


class CallSite(NamedTuple):
    action: str = ""
    """Such as `collect`, or the name of the algorithm that made the call."""
    place: str = ""
    """Such as `job.py:41`. PySpark gives one only for the calls that bring rows back, and for an RDD's."""


def call_site(short: str, stack: str = "") -> CallSite:
    """`short` is like `collect at /jobs/job.py:41`. `stack` is the driver's, which Spark calls details."""
    told, frames = _SHORT.fullmatch(short), _FRAME.findall(stack[:20_000])
    action = told[1] if told else frames[0][0].rpartition(".")[2] if frames else ""
    action = "" if "$" in action or action in ("run", "call") else action
    file, line = (told[2], told[3]) if told else ("", "")
    files = [frame[1] for frame in frames if frame[0].startswith(algorithms.PACKAGES)] if frames else [file]
    if algorithm := next(filter(None, map(algorithms.BY_FILE.get, files)), None):
        action, file, line, told = algorithm.name, "", "", None
    if frames and (not told or file.endswith((".scala", ".java"))):  # it may be a library's, such as MLlib's
        file, line = next((frame[1:] for frame in frames if not _LIBRARIES.match(frame[0])), ("", ""))
    known = line.strip("0") and not _NOT_THE_USERS.search(file)
    name = re.split(r"[/\\]", file)[-1][:80]
    return CallSite(action, f"{name}:{line}" if known else "")
