"""The tasks that are scored, and the field that each keeps its memory in.

Hive's task runs with a 10 MB sort buffer. The default one is larger than its table, and would come first.
"""

import contextlib
import functools
import threading
from collections.abc import Callable
from typing import NamedTuple

import psutil

from tests.jvms import wait_for
from tests.keepers import classpath, keeper, local_job, write_clicks

_PIG = """clicks = LOAD '{clicks}' AS (line:chararray);
everybody = GROUP clicks ALL;
sorted = FOREACH everybody {{
    copies = FOREACH clicks GENERATE Slowly(line) AS line;
    ordered = ORDER copies BY line;
    GENERATE FLATTEN(ordered);
}}
STORE sorted INTO '{folder}/out';"""
_HIVE = """CREATE EXTERNAL TABLE small (line string) LOCATION 'file://{folder}/small';
CREATE EXTERNAL TABLE big (line string) LOCATION 'file://{folder}/big';
SET hive.auto.convert.join.noconditionaltask.size=1000000000;
SET mapreduce.task.io.sort.mb=10;
SET hive.vectorized.execution.enabled=false;
SELECT max(reflect('java.lang.Thread', 'sleep', cast(length(concat(b.line, s.line)) AS bigint)))
FROM big b LEFT JOIN small s ON substr(b.line, 1, 12) = substr(s.line, 1, 12)"""
_UNVERIFIED = "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"
"""Verifying Pig's main class would load the library of its interactive shell."""


class Task(NamedTuple):
    name: str
    field: str
    """A regular expression for the end of its name."""
    start: Callable
    """Given a folder, a context that yields a PID."""
    grows: bool = True


def _pig(folder):
    from tests.benchmarks.corpus.tools import workload_jars

    path = classpath("Keepers.java", "Slowly.java", jars=sorted(workload_jars().glob("[!h]*.jar")))
    script = folder / "script.pig"
    script.write_text(_PIG.format(clicks=write_clicks(folder / "clicks.txt", 200_000), folder=folder))
    settings = f"-Dhadoop.tmp.dir={folder}", f"-Dpig.temp.dir={folder}", "-Dpig.cachedbag.memusage=0.8"
    return local_job(folder, path, "org.apache.pig.Main", *settings, "-x", "local", script, flags=_UNVERIFIED)


@contextlib.contextmanager
def _hive(folder):
    from hmtop.demo.cluster import running_cluster
    from tests.hive import hive_session

    for name, lines in (("small", 150_000), ("big", 1000)):
        (folder / name).mkdir()
        write_clicks(folder / name / "rows", lines)
    with running_cluster() as cluster, hive_session(cluster, "mr") as hive:
        query = threading.Thread(target=hive.run, args=[_HIVE.format(folder=folder)])
        query.start()
        wait_for(lambda: not query.is_alive() or _joining(cluster), 1800)
        yield _joining(cluster)
        query.join()


def _joining(cluster):
    """The PID of the map task, once it has loaded its table."""
    logs = (log for log in cluster.folder.glob("logs/*/*/syslog") if "records read" in log.read_text())
    for log in logs:
        for process in psutil.process_iter(["name", "cmdline"]):
            if process.info["name"] == "java" and any(
                str(log.parent) in word for word in process.info["cmdline"] or ()
            ):
                return process.pid
    return None


def _keeping(way, field, grows=True):
    return Task(way, field, functools.partial(keeper, way=way), grows)


TASKS = (
    _keeping("field", r"Clicks\.kept"),
    _keeping("static", r"Clicks\.SEEN"),
    _keeping("thread-local", r"Clicks\.PENDING"),
    _keeping("nested", r"Index\.entries"),
    _keeping("library", r"Clicks\.cache"),
    _keeping("subclass", r"Clicks\.recent"),
    _keeping("queue", r"Clicks\.queue"),
    _keeping("builder", r"Clicks\.report"),
    _keeping("writables", r"Clicks\.totals"),
    _keeping("listeners", r"Clicks\.listeners"),
    _keeping("chain", r"Clicks\.last"),
    _keeping("reduce", r"Sessions\.reduce \(local variable\)"),
    _keeping("dictionary", r"Clicks\.dictionary", grows=False),
    Task("pig", r"Bag\.mContents", _pig),
    Task("hive", r"MapJoinOperator\.mapJoinTables|HashMapWrapper\.mHash", _hive, grows=False),
)
