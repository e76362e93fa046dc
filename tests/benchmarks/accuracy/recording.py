"""Runs a job and keeps what it left behind, so that scoring needs no cluster."""

import shutil
import sys
import time

from tests.benchmarks.truth import probed


def record(cluster, job, folder, jdk=None, local=False):
    """Does nothing if `folder` already holds a whole run."""
    if (folder / "console").exists():
        return
    print(f"running {folder.parent.name}/{folder.name}", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    run = cluster.submit(probed(job, folder / "probe"), jdk, local)
    run.wait()
    if not local:
        history = _history(cluster, run.job_id)
        shutil.copy(history, folder / "job.jhist")
        shutil.copy(history.with_name(f"{run.job_id}_conf.xml"), folder)
        shutil.copytree(cluster.logs(run.job_id), folder / "logs")
    shutil.copy(run.console, folder / "console")


def _history(cluster, job_id):
    deadline = time.monotonic() + 60
    while (history := cluster.history(job_id)) is None:
        if time.monotonic() > deadline:
            raise TimeoutError(f"{job_id} left no history")
        time.sleep(0.2)
    return history
