"""The peak of Python's memory, which Spark logs under spark.executor.processTreeMetrics.enabled."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from hmtop.engines.spark.keys import SparkSettings
from hmtop.engines.spark.sizes import slots_of
from hmtop.events import Event
from hmtop.events.jvm import Sample
from hmtop.events.python import PythonGrowth
from hmtop.probe import BARE


def with_python(
    samples: Sequence[Sample], t: float, python: int, jvm: int, settings: SparkSettings
) -> Iterator[Event]:
    """It is their RSS together, so only what lies above a bare worker for each core counts as a rise."""
    peak = next((sample for sample in samples if sample.t >= t), samples[-1]) if python and samples else None
    for sample in samples:
        if sample is peak:
            if (rise := python - BARE * (slots_of(settings) or 1)) > 0:
                yield PythonGrowth(sample.t, sample.jvm, python, rise)
            sample = replace(sample, rss=jvm + python, children_rss=python, python=python)
        yield sample
