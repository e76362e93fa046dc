"""A dump arranged as the paper's Tables 2.1 and 2.2, with each part found by who holds it."""

from msgspec.structs import replace

from hmtop.analyzer.arrangement import SortedHistogram, arrange
from hmtop.analyzer.dump.findings import DumpFindings
from hmtop.engines import registry
from hmtop.formats.histogram import Histogram
from hmtop.formats.jobxml import Configuration
from hmtop.model.assumptions import Assumptions
from hmtop.model.holder_names import BASELINE, USER
from hmtop.model.parts import Part, SnapshotContext
from hmtop.text import MIB

_JVMS_OWN = MIB
"""A dump omits a few of the JVM's roots, so this little can be live though nothing leads to it."""


def unreachable(found: DumpFindings) -> int:
    return found.garbage if found.garbage > _JVMS_OWN else 0


def task_settings(found: DumpFindings) -> dict[str, str]:
    """Those that an engine allows."""
    configuration = Configuration()
    configuration.add(found.properties)
    return {
        key: value
        for engine in registry.NAMED.values()
        for key, value in engine.settings(configuration).items()
    }


def arrange_dump(found: DumpFindings, assumptions: Assumptions) -> SortedHistogram:
    total = sum(row.size for row in found.classes) + found.garbage - unreachable(found)
    histogram = Histogram(found.classes, sum(row.instances for row in found.classes), total, True)
    snapshot = histogram.snapshot(found.survey.t, "", True, registry.TELLTALE_CLASSES)
    assumptions = replace(assumptions, properties=task_settings(found) | assumptions.properties)
    known = _circumstances(found, assumptions)
    predicted = arrange(snapshot, None, known).parts
    return replace(arrange(snapshot, None, SnapshotContext()), parts=_measured(found, predicted))


def unexplained(heap: SortedHistogram) -> int | None:
    """How much more is held than the model predicts. None without a model."""
    if all(part.predicted is None for part in heap.parts):
        return None
    return sum(max(part.high - (part.predicted or 0), 0) for part in heap.parts if part.name != "temporary")


def _circumstances(found: DumpFindings, assumptions: Assumptions) -> SnapshotContext:
    """A local job's JVM may still have the objects of an earlier task, so the stacks have the first word."""
    names = [row.name for row in found.classes]
    for engine in registry.ENGINES:
        current = [
            name for name in names if name in found.running or not engine.circumstances([name], assumptions)
        ]
        if known := engine.circumstances(current, assumptions) or engine.circumstances(names, assumptions):
            return known
    return SnapshotContext()


def _measured(found: DumpFindings, predicted: tuple[Part, ...]) -> tuple[Part, ...]:
    known = {part.name: part for part in predicted}
    sizes = {**found.parts, "temporary": unreachable(found)}
    bases = {USER: "held by user code", BASELINE: "held by other code", "temporary": "held by nothing"}
    parts = []
    for name in dict.fromkeys(
        [*(name for name in (*known, *sizes) if name not in bases), BASELINE, USER, "temporary"]
    ):
        label = "Framework baseline" if name == BASELINE else name.replace("_", " ").capitalize()
        part = known.get(name) or Part(name, label, 0, 0, None, "")
        size = sizes.get(name, 0)
        parts.append(
            replace(part, low=size, high=size, inferred_from=bases.get(name, "held by the engine's fields"))
        )
    return tuple(parts)
