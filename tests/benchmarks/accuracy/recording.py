"""Runs a job and keeps what it left behind, so that scoring needs no cluster."""

import contextlib
import shutil
import signal
import subprocess
import sys
import time

from tests.benchmarks.truth import probed


def record(cluster, job, folder, jdk=None, local=False, traced=False):
    """Does nothing if `folder` already holds a whole run."""
    if (folder / "console").exists():
        return
    print(f"running {folder.parent.name}/{folder.name}", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    job = probed(job, folder / "probe")
    with _tracing(folder / "trace.jsonl.gz") if traced else contextlib.nullcontext():
        run = cluster.submit(job, jdk, local)
        run.wait()
    if not local:
        history = _history(cluster, run.job_id)
        shutil.copy(history, folder / "job.jhist")
        shutil.copy(history.with_name(f"{run.job_id}_conf.xml"), folder)
        shutil.copytree(cluster.logs(run.job_id), folder / "logs")
    shutil.copy(run.console, folder / "console")


@contextlib.contextmanager
def _tracing(path):
    command = [sys.executable, "-m", "hmtop", "record", "-o", path, "--interval", "0.25"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as recorder:
        try:
            yield
            if recorder.poll() is not None:
                raise RuntimeError(f"the recorder of {path} ended before the job")
        finally:
            recorder.send_signal(signal.SIGTERM)


def hmtop(*arguments):
    """Its standard output."""
    command = [sys.executable, "-m", "hmtop", *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def _history(cluster, job_id):
    deadline = time.monotonic() + 60
    while (history := cluster.history(job_id)) is None:
        if time.monotonic() > deadline:
            raise TimeoutError(f"{job_id} left no history")
        time.sleep(0.2)
    return history
