"""What MapReduce's application master holds for each task that has finished."""

import re
import subprocess
import time

import psutil

from hmtop.demo import janitor
from hmtop.demo.cluster import running_cluster
from hmtop.demo.jobs import Job

FINISHED = 300
_TINY = {"demo.input.mb": 0.001, "demo.words": 10, "mapreduce.job.reduces": 0}
_ROOMY = {"yarn.app.mapreduce.am.resource.mb": 1536, "yarn.app.mapreduce.am.command-opts": "-Xmx1g"}
_NEVER_PLACED = {"mapreduce.map.memory.mb": 16384}
_INSIDE_THE_MASTER = {
    "mapreduce.job.ubertask.enable": "true",
    "mapreduce.job.ubertask.maxmaps": FINISHED + 1,
    "mapreduce.job.ubertask.maxbytes": 1 << 40,
}
"""Its record of a task is the same, and no JVM has to start for each."""


def _live(cluster, settings, line, times):
    """The master's live set once its log has `line` so many times."""
    run = cluster.submit(Job("master", "count", _TINY | _ROOMY | settings))
    while run.running and sum(log.read_text().count(line) for log in _logs(cluster, run)) < times:
        time.sleep(2)
    (master,) = (each for each in janitor.members(cluster.folder) if _is_master(each))
    command = [cluster.jdk.home / "bin" / "jcmd", str(master.pid), "GC.class_histogram"]
    histogram = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    master.kill()
    run.wait()
    return int(re.search(r"^Total +\d+ +(\d+)", histogram, re.M)[1])


def _logs(cluster, run):
    return cluster.logs(run.job_id).glob("*_000001/syslog") if run.job_id else []


def _is_master(process):
    try:
        return process.name() == "java" and process.cmdline()[-1].endswith("MRAppMaster")
    except (psutil.Error, IndexError):
        return False


def main():
    with running_cluster() as cluster:
        base = _live(cluster, _NEVER_PLACED, "ScheduledMaps:1 ", 1)
        print(f"One task: {base / 2**20:.1f} MiB", flush=True)
        last_is_slow = {"demo.maps": FINISHED + 1, "demo.map.seconds": ",".join(["0"] * FINISHED + ["600"])}
        finished = _live(cluster, _INSIDE_THE_MASTER | last_is_slow, "Task succeeded with attempt", FINISHED)
        print(f"Each finished task: {(finished - base) / FINISHED:,.0f} bytes")


if __name__ == "__main__":
    main()
