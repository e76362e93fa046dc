"""What is worth saying of an executor that nothing has flagged."""

from collections.abc import Iterator

from hmtop.engines.spark import counters
from hmtop.engines.spark.expected import SparkInputs
from hmtop.model.finding import Finding
from hmtop.text import count, size

_SLOW_COLLECTIONS = 0.2
_LONG_ENOUGH = 10_000


def remarks(inputs: SparkInputs) -> Iterator[Finding]:
    told = inputs.counters
    if inputs.turned_away:
        message = (
            f"The cache does not fit: {count(inputs.turned_away, 'block')} did not stay in memory, which"
            " is safe but slow."
        )
        yield Finding("cache-does-not-fit", "info", message)
    if spilled := told.get(counters.SPILLED):
        skew = told.get(counters.SKEW, 0)
        uneven = f" In one stage the largest task read {skew} times the median." if skew >= 3 else ""
        yield Finding("spills", "info", f"Its tasks spilled {size(spilled)}.{uneven}")
    millis = told.get(counters.TASK_MILLIS, 0)
    if millis > _LONG_ENOUGH and (share := told.get(counters.GC_MILLIS, 0) / millis) > _SLOW_COLLECTIONS:
        yield Finding("slow-collections", "info", f"Collections took {min(share, 1):.0%} of its tasks' time.")
    if inputs.python_site:
        message = (
            f"The driver's Python program grew most in {inputs.python_site}. No setting limits it in client"
            " mode, so leave that much free on its machine."
        )
        yield Finding("driver-python", "info", message)
    look = "Give its own log to `hmtop explain`, or add `hmtop plugin` to the job."
    if code := inputs.counters.get(counters.UNEXPLAINED_KILL):
        message = f"An executor was killed with exit code {code}, which may be for memory. {look}"
        yield Finding("unexplained-kill", "warning", message)
    if inputs.counters.get(counters.WENT_SILENT):
        message = f"An executor stopped answering, as one does that only collects garbage. {look}"
        yield Finding("went-silent", "warning", message)
