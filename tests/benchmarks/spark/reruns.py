"""Applications run again with the flags that `hmtop advise` gives for their recordings."""

import json
import re
import subprocess
import sys

from tests.benchmarks.scorecard import store
from tests.benchmarks.spark.derive import recordings
from tests.benchmarks.spark.plan import BATCHES, OVERSIZED

FAILING = ("six-cores", "hot-key", "broadcast", "collect", "hoard")
_DRIVER = "spark.driver."


def prove(names, folder, run):
    for batch in (*BATCHES, *OVERSIZED):
        for application in (each for each in batch.applications if each.name in (names or _all())):
            alone, name = batch._replace(applications=[application]), application.name
            root, before = store.RECORDINGS / "spark" / batch.half, folder / f"{name}-before"
            if batch in OVERSIZED:
                if not before.exists():
                    run(alone, before, probed=False)
                store.save(root := folder, *next(recordings(alone, before)))
            changes, after = _advice(store.trace_path(root, name)), folder / f"{name}-after"
            if not after.exists():
                run(_changed(alone, changes), after, probed=False)
            print(
                name,
                changes,
                *(f"\n  {each.name}: {_outcome(each)}" for each in (before, after) if each.exists()),
            )


def _all():
    return *FAILING, *(each.name for batch in OVERSIZED for each in batch.applications)


def _advice(trace):
    printed = subprocess.check_output([sys.executable, "-m", "hmtop", "advise", "--json", trace])
    return {change["key"]: change["value"] for change in json.loads(printed)["changes"]}


def _changed(batch, changes):
    application = batch.applications[0]
    settings = application.settings | changes
    settings["spark.cores.max"] = settings["spark.executor.instances"] * int(settings["spark.executor.cores"])
    drivers = {key: value for key, value in changes.items() if key.startswith(_DRIVER)}
    return batch._replace(
        applications=[application._replace(settings=settings)], settings=batch.settings | drivers
    )


def _outcome(folder):
    jvms = [json.loads(path.read_text()) for path in (folder / "jvms").iterdir()]
    cpu = sum(jvm["cpu"] for jvm in jvms if "--executor-id" in jvm["command"])
    console = (folder / "console.log").read_text(errors="replace")
    took = "".join(
        f", {(int(end) - int(start)) / 1000:.1f} s"
        for start, end in re.findall(r"(?m)^outcome .* (\d+) (\d+)$", console)
    )
    return f"exit {(folder / 'exit').read_text()}{took}, executors' CPU {cpu:.1f} s"
