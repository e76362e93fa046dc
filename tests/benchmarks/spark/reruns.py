"""Applications run again with the flags that `hmtop advise` gives for their recordings."""

import json
import re

from tests.benchmarks.scorecard import store
from tests.benchmarks.spark.derive import recordings
from tests.benchmarks.spark.plan import BATCHES, OVERSIZED
from tests.engines.spark.material import answer

FAILING = ("35-a", "collect-a", "python-a")
_DRIVER = "spark.driver."


def prove(names, folder, run):
    for batch in (each for each in (*BATCHES, *OVERSIZED) if each.name in (names or (*FAILING, "oversized"))):
        root, before, after = store.RECORDINGS / "spark" / batch.half, folder / "before", folder / batch.name
        wanted = [each for each in batch.applications if each.cause not in (None, "accumulation")]
        if batch in OVERSIZED:
            root, wanted = folder, batch.applications
            if not before.exists():
                run(batch, before, probed=False)
            for recorded in recordings(batch, before):
                store.save(root, *recorded)
            print("before", *_outcomes(before), sep="\n  ")
        advice = {each.name: _advice(store.trace_path(root, each.name)) for each in wanted}
        print(*advice.items(), sep="\n", flush=True)
        if not after.exists():
            drivers = {
                k: v for changes in advice.values() for k, v in changes.items() if k.startswith(_DRIVER)
            }
            changed = [_changed(each, advice[each.name]) for each in wanted]
            run(batch._replace(applications=changed, settings=batch.settings | drivers), after, probed=False)
        print("after", *_outcomes(after), sep="\n  ", flush=True)


def _advice(trace):
    return {change["key"]: change["value"] for change in answer("advise", trace)["changes"]}


def _changed(application, changes):
    settings = application.settings | changes
    settings["spark.cores.max"] = settings["spark.executor.instances"] * int(settings["spark.executor.cores"])
    return application._replace(settings=settings)


def _outcomes(folder):
    jvms = [json.loads(path.read_text()) for path in (folder / "jvms").iterdir()]
    console = (folder / "console.log").read_text(errors="replace")
    for name, id_, outcome, began, ended in re.findall(
        r"(?m)^outcome (\S+) (\S+) (\w+) (\d+) (\d+)$", console
    ):
        cpu = sum(jvm["cpu"] for jvm in jvms if id_ in jvm["command"])
        yield f"{name} {outcome} in {(int(ended) - int(began)) / 1000:.1f} s, executors' CPU {cpu:.1f} s"
    yield f"exit {(folder / 'exit').read_text()}"
