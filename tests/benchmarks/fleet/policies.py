"""Four ways to size tonight's run. Each is given the job's runs so far, and a folder with their logs."""

from functools import cache

from hmtop.feeds.recordings import load
from hmtop.model.assumptions import Assumptions
from tests.benchmarks.corpus import advice
from tests.benchmarks.fleet.nights import HEAP, container_of

_LEAST = 512
"""Spark starts with no less. Neither rule knows that, and both are spared it."""


def _heap(mib):
    return {HEAP: f"{max(int(mib), _LEAST)}m"}


def guessed(job, runs, logs):
    """Whoever is woken by a death doubles it."""
    return _heap(job.guess << sum(outcome.died for outcome, _ in runs))


@cache
def _used(folder):
    tasks = load([folder / "events"], Assumptions(), warn=lambda _: None).summaries(brief=True)
    return max(task.max_heap_used or 0 for task in tasks if task.view.kind == "executor") >> 20


def dataflint(job, runs, logs):
    """It is given the exact peak of heap used, and takes a death for a full heap."""
    last, folder = runs[-1]
    share = 1 if last.died else _used(folder) / last.heap
    return _heap(last.heap * (1.2 if share > 0.95 else 1.2 * share if share < 0.7 else 1))


def krr(job, runs, logs):
    """It sizes the container from its peak resident memory, and takes any death for a kill."""
    limit = max(1.25 * container_of(each.heap) if each.died else 1.15 * each.resident for each, _ in runs)
    return _heap(min(limit - 384, limit / 1.1))


def hmtop(job, runs, logs):
    pairs = (word.partition("=") for word in advice.flags(logs, "--job", job.name)[1::2])
    sized = {key: value for key, _, value in pairs}
    if sized.get(HEAP, "").endswith("g"):
        sized[HEAP] = f"{int(sized[HEAP][:-1]) * 1024}m"
    return _heap(job.guess) | sized


POLICIES = {each.__name__: each for each in (guessed, dataflint, krr, hmtop)}
