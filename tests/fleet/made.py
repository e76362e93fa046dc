"""Event logs made up for a test, in Spark's and the plugin's own formats. Sizes are MiB."""

import json

from hmtop.engines.spark.plugin.logged import EVENT
from hmtop.engines.spark.plugin.rows import CollectionRow, SampleRow
from hmtop.text import MIB
from tests.engines.spark.material import answer, run
from tests.engines.spark.plugin.test_logged import encoded

FIRST_NIGHT, DAY, HOUR = 1_772_334_000_000, 86_400_000, 3_600_000
_SQL = "org.apache.spark.sql.execution.ui.SparkListenerSQLExecution"
HEAP = "spark.executor.memory"
ERRORS = {
    "heap": "java.lang.OutOfMemoryError: Java heap space\n\tat com.example.Etl.call(Etl.java:7)",
    "direct": "java.lang.OutOfMemoryError: Direct buffer memory\n\tat com.example.Etl.call(Etl.java:7)",
    "pool": "SparkOutOfMemoryError: Unable to acquire 65536 bytes of memory, got 0",
    "bug": "java.lang.NullPointerException\n\tat com.example.Etl.call(Etl.java:7)",
}
KILLS = {
    "container": "Container killed by YARN for exceeding memory limits. 5 GB of 4.4 GB physical memory used",
    "unexplained": "Command exited with code 137",
}


def rows(live, used, python=0, managed=0, spills=0):
    """A collection between two samples, an hour apart."""
    units, blank = 16, SampleRow(*[0] * len(SampleRow._fields))
    first = blank._replace(uptime=100, old=20 * units, old_committed=64 * units, rss=200 * units)
    last = first._replace(
        uptime=360_000,
        old=live * units,
        old_committed=used * units,
        rss=(used + 150 + python) * units,
        children_rss=python * units,
        storage=managed * units,
        young_count=1,
        spills=spills,
    )
    return [(0, first), (1, CollectionRow(200_000, used * units, 0, live * units, 5, 1, 0, -1)), (0, last)]


def events(
    name,
    night,
    heap=8192,
    live=200,
    used=None,
    *,
    plugin=True,
    ending="",
    operators=("Scan parquet orders", "Exchange"),
    script="etl.py",
    read=0,
    conf=None,
    flags=(),
    query=(),
    **held,
):
    """Of one executor that runs for an hour on YARN. `ending` is `open`, or one of ERRORS or KILLS."""
    live, began = int(live), FIRST_NIGHT + int(night * DAY)
    used, end = int(used or min(live + 150, heap)), began + HOUR
    settings = {"spark.master": "yarn", HEAP: f"{heap}m", "spark.submit.deployMode": "client"} | (conf or {})
    command = f"org.apache.spark.deploy.SparkSubmit --py-files lib.py {script} --day {night}"
    scopes = [{"Scope": json.dumps({"id": "1", "name": each})} for each in operators]
    task = {"Executor ID": "1", "Launch Time": began, "Finish Time": end}
    reason = {"Reason": "ExceptionFailure", "Full Stack Trace": ERRORS[ending]} if ending in ERRORS else None
    jvm = {"started": began, "collector": "g1", "xmx": heap * MIB, "oldMax": heap * MIB, "java": "17"}
    jvm["flags"], plan = flags, {"nodeName": "Project", "children": [{"nodeName": each} for each in query]}
    batch = {"id": "1", "first": 0, "rows": encoded(rows(live, used, **held)), "jvm": jvm, "end": True}
    failure = {"Exception": {"Message": f"Job aborted due to stage failure: {ERRORS.get(ending)}"}}
    told = {
        "LogStart": {"Spark Version": "3.5.9"},
        "EnvironmentUpdate": {
            "Spark Properties": settings,
            "System Properties": {"sun.java.command": command},
        },
        "ApplicationStart": {"App Name": name, "App ID": f"application_{began}_1", "Timestamp": began},
        "ExecutorAdded": {"Timestamp": began, "Executor ID": "1", "Executor Info": {"Total Cores": 1}},
        _SQL + "Start": {"sparkPlanInfo": plan} if query else None,
        "JobStart": {},
        "StageSubmitted": {"Stage Info": {"Number of Tasks": 1, "RDD Info": scopes}},
        "TaskEnd": {
            "Task Info": task,
            "Task End Reason": reason,
            "Task Metrics": {"Input Metrics": {"Bytes Read": int(read * MIB)}},
            "Task Executor Metrics": {"JVMHeapMemory": used * MIB * (not plugin)},
        },
        EVENT: {"hmtopVersion": 1, "hmtopBatches": [batch]} if plugin else None,
        "ExecutorRemoved": {"Timestamp": end, "Executor ID": "1", "Removed Reason": KILLS[ending]}
        if ending in KILLS
        else None,
        "JobEnd": {"Completion Time": end, "Job Result": failure if ending in ERRORS else {}},
        _SQL + "End": {} if query else None,
        "ApplicationEnd": None if ending == "open" else {"Timestamp": end},
    }
    return [
        {"Event": kind if "." in kind else f"SparkListener{kind}"} | fields
        for kind, fields in told.items()
        if fields is not None
    ]


class Folder:
    def __init__(self, path):
        self.path, self._nights = path, {}
        path.mkdir()

    def add(self, name, *figures, night=None, **more):
        """The next night of that name, unless `night` is given."""
        night = self._nights[name] = self._nights.get(name, -1) + 1 if night is None else night
        return self.write(
            events(name, night, *figures, **more), ".inprogress" * (more.get("ending") == "open")
        )

    def write(self, told, suffix=""):
        log = self.path / f"application_1_{len(list(self.path.iterdir())):04}{suffix}"
        log.write_text("".join(json.dumps(event) + "\n" for event in told))
        return log

    def nights(self, name, heap, lives, **more):
        for live in lives:
            self.add(name, heap, live, **more)

    def jobs(self, *options):
        return {job["name"]: job for job in answer("fleet", self.path, *options)["jobs"]}

    def flags(self, name="etl"):
        result = run("advise", self.path, "--job", name, "--flags")
        assert result.exit_code == 0, result.stderr
        words = result.stdout.split()
        assert set(words[::2]) <= {"--conf"}
        return dict(word.split("=", 1) for word in words[1::2])

    def heap(self, name="etl"):
        text = self.flags(name).get(HEAP)
        return text and int(text[:-1]) * (1024 if text.endswith("g") else 1)
