"""Runs cases under hmtop's passive sampler, one container at a time, and keeps all that they leave.

A case's folder holds trace.jsonl.gz, console.log, logs/CONTAINER/ (a task's with its tez-conf.pb, the
master's with this case's DAGs) and watched.json (each JVM's container and command line, and its logs' sizes
at each poll).
"""

import contextlib
import json
import random
import re
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from hmtop import paths
from hmtop.demo.build import find_jdk
from hmtop.demo.cluster import running_cluster
from hmtop.demo.site import QUICK_START
from hmtop.errors import HmtopError
from hmtop.events.jvm import Exit
from hmtop.sources.node import Node
from hmtop.sources.watch import Watch
from hmtop.trace.writer import TraceWriter
from tests.benchmarks.tez.plan import LOAD
from tests.benchmarks.truth import stuck
from tests.hive import hive_session, opens, run_tez_example

_SITE = {
    "tez.am.resource.memory.mb": 768,
    "tez.am.container.idle.release-timeout-min.millis": 600_000,
    "tez.am.container.idle.release-timeout-max.millis": 600_000,
    "tez.session.am.dag.submit.timeout.secs": 3600,
    "tez.task.timeout-ms": 25_000,  # a JVM can be too full even to halt
    "tez.task.heartbeat.timeout.check-ms": 2000,
    "tez.grouping.split-count": 4,
    "tez.grouping.min-size": 1,
    "tez.grouping.max-size": 8_000_000,
    "tez.shuffle-vertex-manager.min-src-fraction": 1.0,
    "tez.shuffle-vertex-manager.max-src-fraction": 1.0,
}
HIVE_SITE = _SITE | {
    "hive.exec.reducers.max": 2,
    "hive.exec.dynamic.partition.mode": "nonstrict",
    "hive.exec.max.dynamic.partitions.pernode": 1000,
    "hive.fetch.task.conversion": "none",
}
_STOCK = {
    "tez.runtime.io.sort.mb": 100,
    "tez.task.scale.memory.enabled": "true",
    "tez.runtime.optimize.local.fetch": "true",
    "tez.runtime.shuffle.fetch.buffer.percent": 0.7,
    "tez.runtime.shuffle.memory.limit.percent": 0.25,
    "tez.runtime.shuffle.merge.percent": 0.66,
}
"""As Hive leaves them. RESET does not know them, so one case's would hold for the next."""


class _Container:
    """One container's JVM, sampled as `hmtop record --pid` would."""

    def __init__(self, shell, logs):
        """The PID that TezChild logs is that of the shell which started it."""
        (self.process,), self.logs = psutil.Process(shell).children(), logs
        self.command = self.process.cmdline()
        shutil.copy(Path(self.process.cwd(), "tez-conf.pb"), logs)
        self.node = Node(Watch(pids=(self.process.pid,)))
        self.events, self.sizes, self.ended = [], [], False

    def poll(self):
        events = [event for event in self.node.poll() if hasattr(event, "jvm")]
        self.events += events
        self.sizes.append((time.time(), {path.name: path.stat().st_size for path in self.logs.iterdir()}))
        self.ended = any(isinstance(event, Exit) for event in events)

    def stop(self):
        with contextlib.suppress(psutil.Error):
            self.process.kill()


def record_all(cases, root, memory_mb=2100):
    """Cases that `root` has are skipped. The node has room for the master and one container."""
    wanted = [case for case in cases if not (root / case.name).exists()]
    with running_cluster(memory_mb=memory_mb) as cluster:
        if queries := [case for case in wanted if not case.example]:
            with hive_session(cluster, site=HIVE_SITE, home=root / ".home") as hive:
                _prepare(cluster, hive, root)
                for case in queries:
                    record_query(cluster, hive, case, root)
        for case in wanted:
            if case.example:
                _record(cluster, case, root, lambda case=case: _example(cluster, case))


def record_query(cluster, hive, case, root):
    return _record(cluster, case, root, lambda: _query(hive, case))


def _prepare(cluster, hive, root):
    if not (root / LOAD.name).exists():
        seeds = _write(cluster, [[number] for number in range(4)])
        hive.run(f"CREATE EXTERNAL TABLE seeds (n bigint) LOCATION 'file://{seeds}'")
        record_query(cluster, hive, LOAD, root)
    hive.run("CREATE TEMPORARY FUNCTION remember AS 'hmtop.hive.Remember'")


def _jdk(release):
    default = find_jdk()
    return default if default.release == release else find_jdk(paths.cache() / "jdk" / str(release))


def _query(hive, case):
    """RESET goes back to the site files."""
    jdk = _jdk(case.jdk)
    wanted = (
        _STOCK
        | case.settings
        | {
            "mapreduce.admin.user.env": f"JAVA_HOME={jdk.home}",
            "hive.tez.java.opts": " ".join(
                [case.settings.get("hive.tez.java.opts", ""), *opens(jdk), *QUICK_START[1:]]
            ),
        }
    )
    result = hive.run("".join(f"SET {key}={value};" for key, value in wanted.items()) + case.script)
    hive.run(f"RESET {' '.join(wanted)}")
    return result


def _example(cluster, case):
    chance = random.Random(1)
    words = [f"{chance.getrandbits(80):x}" for _ in range(150_000)]
    text = _write(cluster, [chance.choices(words, k=400_000) for _ in range(3)])
    arguments = case.script.format(text=text, keys=_write(cluster, [words[:60_000]]), out=f"{text}.out")
    return run_tez_example(cluster, arguments.split(), _SITE | case.settings, _jdk(case.jdk))


def _write(cluster, files):
    folder = Path(tempfile.mkdtemp(dir=cluster.folder))
    for number, lines in enumerate(files):
        (folder / f"part-{number}").write_text("".join(f"{line}\n" for line in lines))
    return folder


def _record(cluster, case, root, run):
    logs, started = cluster.folder / "logs", time.monotonic()
    earlier, containers = set(logs.glob("*/*/syslog*")), {}
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(run)
        while not future.done():
            _poll(containers, set(logs.glob("*/*/syslog")) - earlier)
    for _ in range(4):  # a container that failed is still writing why
        _poll(containers, ())
    for container in containers.values():
        container.stop()  # the session would keep it, and the next case needs its room
    _poll(containers, ())
    _keep(root / case.name, future.result(), containers, set(logs.glob("*/*/syslog_dag*")) - earlier)
    seconds, outcome = time.monotonic() - started, "ran" if future.result().succeeded else "failed"
    print(f"{case.name}: {outcome} in {seconds:.0f} s, {len(containers)} containers", flush=True)
    return future.result()


def _poll(containers, syslogs):
    time.sleep(1 - time.time() % 1)
    for syslog in syslogs:
        if syslog not in containers and (pid := re.search(r"starting with PID=(\d+)", syslog.read_text())):
            with contextlib.suppress(psutil.Error, HmtopError, OSError, ValueError):  # it has gone already
                containers[syslog] = _Container(int(pid[1]), syslog.parent)
    for container in containers.values():
        if not container.ended:
            container.poll()
            if stuck(container.events):
                container.stop()


def _keep(folder, result, containers, dag_logs):
    folder.mkdir(parents=True)
    (folder / "console.log").write_text(result.console)
    for log in dag_logs:
        (folder / "logs" / log.parent.name).mkdir(parents=True, exist_ok=True)
        for file in (log, log.with_name("launch_container.sh"), log.with_name("syslog")):
            shutil.copy(file, folder / "logs" / log.parent.name)
    watched = {}
    with TraceWriter(folder / "trace.jsonl.gz") as writer:
        for each in containers.values():
            each.node.close()
            writer.write(each.events)
            shutil.copytree(each.logs, folder / "logs" / each.logs.name)
            watched[each.process.pid] = {
                "container": each.logs.name,
                "command": each.command,
                "sizes": each.sizes,
            }
    (folder / "watched.json").write_text(json.dumps(watched))
