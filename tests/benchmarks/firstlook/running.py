"""Runs jobs into folders of the cache. A run that is there already is not repeated."""

import contextlib
import fcntl
import shutil
import time

from tests.benchmarks.firstlook import on_spark, on_tez
from tests.benchmarks.firstlook.outcome import read_outcome, write_outcome


def run_all(runs):
    """Of pairs of a job and its folder. Several processes may share the work."""
    with contextlib.ExitStack() as stack:
        on_hive = None
        for job, folder in runs:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with folder.with_name(f".{folder.name}.lock").open("w") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                if read_outcome(folder):
                    continue
                shutil.rmtree(folder, ignore_errors=True)
                if job.spark == "hive":
                    on_hive = on_hive or stack.enter_context(on_tez.runner())
                started = time.time()
                outcome = (on_hive if job.spark == "hive" else on_spark.run)(job, folder)
                write_outcome(folder, outcome)
                print(f"{job.name}: {_said(outcome)}, in {time.time() - started:.0f} s", flush=True)


def _said(outcome):
    ending = "succeeded" if outcome.succeeded else "failed"
    if not outcome.died:
        return ending
    seconds = outcome.died - (outcome.began or outcome.died)
    return f"{ending}, {outcome.victim}: {outcome.how} after {seconds:.0f} s"
