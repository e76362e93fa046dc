"""The changes that end a failure, by its cause. A death hides how much was needed, so they are generous."""

from collections.abc import Callable

from hmtop.engines.spark import counters, keys
from hmtop.engines.spark.advice.proposal import Proposal
from hmtop.engines.spark.log_lines import RESULT_LIMIT
from hmtop.engines.spark.names import DRIVER, EXECUTOR
from hmtop.model.views import TaskSummary
from hmtop.text import GIB, MIB, size

_MORE_PARTITIONS = 4


def cure(proposal: Proposal, task: TaskSummary) -> None:
    diagnosis = task.view.diagnosis
    assert diagnosis
    if diagnosis.failure in ("metaspace", "threads"):
        proposal.notes.append(f"{diagnosis.summary} {diagnosis.next_step}")
    else:
        otherwise = _user_objects if diagnosis.failure in ("heap", None) else _outside
        _CURES.get(diagnosis.cause, otherwise)(proposal, task, diagnosis.summary)


def _skew(proposal: Proposal, task: TaskSummary, why: str) -> None:
    proposal.heap(3 * proposal.sizes.xmx, f"{why} One key's values cannot be split or spilled.")
    proposal.fewer_cores(2, "The large task then shares its heap with fewer others.")
    proposal.partitions(_MORE_PARTITIONS, "Helps where the partition has many keys, and not just one.")
    if proposal.settings.stated(keys.ADAPTIVE) and not proposal.settings.switch(keys.ADAPTIVE):
        proposal.set(keys.ADAPTIVE, "true", "Spark then splits the skewed partitions of a join.")
    proposal.notes.append(
        "The lasting cure is in the code: aggregate instead of collecting, or salt the key."
    )


def _cores(proposal: Proposal, task: TaskSummary, why: str) -> None:
    if proposal.fewer_cores(3, why):
        proposal.notes.append("Run more executors to keep the same number of tasks at once.")
    else:
        proposal.heap(2 * proposal.sizes.xmx, why)
    proposal.partitions(2, "Each task then has less to hold.")


def _partitions(proposal: Proposal, task: TaskSummary, why: str) -> None:
    proposal.partitions(_MORE_PARTITIONS, why)
    if not proposal.fewer_cores(2, "Each task then has more of the heap."):
        proposal.heap(2 * proposal.sizes.xmx, "Gives the task room to spill.")


def _broadcast(proposal: Proposal, task: TaskSummary, why: str) -> None:
    # Only the driver logs the size of a value that no executor could store. Its pieces stay beside it.
    xmx, value = proposal.sizes.xmx, proposal.largest_broadcast
    proposal.heap(max(2 * value + 512 * MIB, 2 * xmx) if value > xmx / 4 else 3 * xmx, why)
    proposal.set(
        keys.BROADCAST, "-1", "If it is a join's table, Spark then shuffles it. Remove any broadcast() hint."
    )


def _results(proposal: Proposal, task: TaskSummary, why: str) -> None:
    limit = proposal.settings.size(keys.MAX_RESULT) or 0
    sent = proposal.inputs.counters.get(counters.RESULTS, 0)
    if any(RESULT_LIMIT in alert.message for alert in task.view.alerts):
        limit = 3 * max(limit, sent)
        proposal.amount(keys.MAX_RESULT, limit, why)
        if 3 * limit > proposal.sizes.xmx:
            proposal.heap(3 * limit, "Results take several times their serialized size.")
    else:
        proposal.heap(3 * proposal.sizes.xmx, why)
        if 0 < limit < 1.5 * proposal.sizes.xmx:
            proposal.amount(
                keys.MAX_RESULT, 2 * proposal.sizes.xmx, "Or Spark would refuse the results instead."
            )
    proposal.notes.append("The lasting cure is in the code: write the result out, or take() a part of it.")


def _outside(proposal: Proposal, task: TaskSummary, why: str) -> None:
    sizes, told = proposal.sizes, proposal.inputs.counters
    measured = told.get(counters.PEAK_PYTHON_RSS, 0) + max(told.get(counters.PEAK_JVM_RSS, 0) - sizes.xmx, 0)
    # It died having taken the overhead and whatever part of the heap was not yet in use.
    seen = max((task.max_rss or 0) - (task.activity.committed or sizes.xmx), measured, sizes.overhead)
    diagnosis = task.view.diagnosis
    if diagnosis and diagnosis.failure == "direct":
        flag = f"-XX:MaxDirectMemorySize={2 * sizes.xmx // MIB}m"
        proposal.notes.append(f"Add {flag} to {keys.OPTIONS[proposal.side].name}, or release the buffers.")
        seen = max(seen, sizes.xmx)
    if sizes.pyspark and any("Python" in alert.message for alert in task.view.alerts):
        proposal.amount(keys.PYSPARK, 2 * sizes.pyspark, why, costs=sizes.pyspark)
        return
    overhead = max(2 * seen, GIB)
    reason = f"{why} About {size(seen)} was outside the heap by then, and this is twice that or more."
    proposal.amount(keys.OVERHEAD[proposal.side], overhead, reason, costs=overhead - sizes.overhead)


def _cache(proposal: Proposal, task: TaskSummary, why: str) -> None:
    if proposal.settings.number(keys.FRACTION) > 0.6:
        proposal.set(keys.FRACTION, "0.6", f"{why} Spark then evicts sooner.")
    proposal.partitions(_MORE_PARTITIONS, "Smaller blocks take less room while they are built.")
    proposal.heap(2 * proposal.sizes.xmx, why)


def _user_objects(proposal: Proposal, task: TaskSummary, why: str) -> None:
    cause = task.view.diagnosis.cause if task.view.diagnosis else ""
    if cause == "setup-data" and task.view.ending != "out-of-memory":
        proposal.notes.append(f"{why} If that is meant, `hmtop fit` makes a profile that expects it.")
        return
    proposal.heap(2 * proposal.sizes.xmx, why + " A larger heap only buys time." * (cause == "accumulation"))
    if proposal.side != DRIVER and (proposal.inputs.first or cause != "accumulation"):
        proposal.partitions(_MORE_PARTITIONS, "Helps if it is one task that holds its whole partition.")
    if cause == "accumulation":
        proposal.needs_code_change = True
        where = "an executor" if proposal.side == EXECUTOR else "the driver"
        proposal.notes.append(
            f"The code keeps what it should drop. `hmtop heap PID --holders` on {where} names the field."
        )


_CURES: dict[str, Callable[[Proposal, TaskSummary, str], None]] = {
    "hot-key": _skew,
    "too-many-cores": _cores,
    "execution": _partitions,
    "spill-merge": _partitions,
    "broadcast": _broadcast,
    "collected-results": _results,
    "python-workers": _outside,
    "direct-buffers": _outside,
    "off-heap": _outside,
    "cache": _cache,
}
