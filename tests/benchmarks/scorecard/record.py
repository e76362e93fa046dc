"""Runs each case twice on YARN: once with forced collections, and once under hmtop's passive sampler.

- The watched run is sampled once a second as `hmtop record` does it: hsperfdata, /proc and the task's logs,
  with no JMX, GC log, YARN service or profile. The task notes the time as it passes each checkpoint, and
  waits there for 1.2 s.
- The twin has the same input, JDK, collector and heap. At each checkpoint it runs a full collection that
  leaves no dead objects in place, and notes what is left. That is the truth. To save CPU it makes less
  garbage and has one collector thread.

Checkpoints come after `setup()`, after each tenth of the records, in the map's merge, and after each shuffled
segment. A task lets a running spill or in-memory merge finish first, so that both runs are in the same state.
The truth is compared with the first sample after the checkpoint. Whether a task died is taken from the job
history.

What it does not show:

- The faults are built in, and the tasks last about a minute. A real leak may take hours, and be less even.
- The monitor was tuned on these recordings, so the figures are not those of unseen tasks.
- Tasks run with the C1 compiler only, and many at once on two cores.
- A checkpoint never falls in the middle of a spill or an in-memory merge.
"""

import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from hmtop import paths
from hmtop.demo.build import build, find_jdk
from hmtop.demo.cluster import running_cluster
from tests.benchmarks import truth
from tests.benchmarks.scorecard import store
from tests.benchmarks.scorecard.roles import COMBINER_LEAK
from tests.benchmarks.scorecard.sampler import sample_job

_JOB_TIMEOUT = 900


def record(cases, root, at_once):
    """Skips what is already recorded."""
    cases = [case for case in cases if not store.is_recorded(case, root)]
    if not cases:
        return
    jdks = {release: _jdk(release) for release in {case.jdk for case in cases}}
    for jdk in jdks.values():
        build(jdk.hadoop, _say)
    # The cluster ends first, and with it the jobs that the threads wait for.
    with ThreadPoolExecutor(at_once) as pool, running_cluster(_say, memory_mb=32768) as cluster:
        try:
            for result in [pool.submit(_record_case, cluster, case, jdks[case.jdk], root) for case in cases]:
                result.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _say(text):
    print(text, file=sys.stderr, flush=True)


def _jdk(release):
    default = find_jdk()
    return default if default.release == release else find_jdk(paths.cache() / "jdk" / str(release))


def _record_case(cluster, case, jdk, root):
    started = time.monotonic()
    work = store.work_folder(case, root)
    partial = work / "partial"
    shutil.rmtree(partial, ignore_errors=True)
    for name, step in (("forced", _run_twin), ("watched", _run_watched)):
        if not (work / name).exists():
            step(cluster, case, jdk, partial)
            partial.rename(work / name)
    store.publish(case, root)
    _say(f"Recorded {case.name} in {time.monotonic() - started:.0f} s")


def _run_watched(cluster, case, jdk, folder):
    run = cluster.submit(truth.probed(case.job, folder), jdk)
    events = sample_job(run, [task for task, role in case.roles.items() if role.late], folder)
    _finish(run)
    store.save_watched(folder, events, _failed_tasks(cluster, run.job_id))


def _run_twin(cluster, case, jdk, folder):
    """With less garbage and one collector thread, which save CPU and do not change what is live."""
    job = truth.twin(case.tidy().job, folder)
    changes = {
        key: f"{value} -XX:ParallelGCThreads=1" for key, value in job.settings.items() if "java.opts" in key
    }
    if COMBINER_LEAK in case.maps:
        changes["demo.map.seconds"] = 15  # at full speed, spills would run together and fall elsewhere
    _finish(cluster.submit(job.having(changes), jdk))


def _finish(run):
    # Every job tolerates failed tasks, so a failed job is a fault of the cluster's.
    if not run.wait(_JOB_TIMEOUT):
        raise RuntimeError(f"{run.job.name} failed:\n{run.console.read_text()[-3000:]}")


def _failed_tasks(cluster, job_id):
    url = f"{cluster.history_server}/ws/v1/history/mapreduce/jobs/{job_id}/tasks"
    tasks = httpx.get(url, timeout=120, trust_env=False).raise_for_status().json()["tasks"]["task"]
    return {truth.task_name(task["id"]) for task in tasks if task["state"] != "SUCCEEDED"}
