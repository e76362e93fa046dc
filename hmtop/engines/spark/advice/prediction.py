"""`predict`'s answer, as a record and as text."""

from collections.abc import Iterator

from msgspec import Struct

from hmtop.engines.spark.sizes import RESERVED, Sizes
from hmtop.model.diagnosis import Change, Diagnosis
from hmtop.model.finding import Finding
from hmtop.model.prediction import Input
from hmtop.text import count, printable, size, table, wrap

_ROWS = {
    "xmx": "heap (-Xmx)",
    "max_heap": "  usable",
    "unified": "    unified memory",
    "storage": "      of it storage",
    "user": "    user objects",
    "overhead": "overhead",
    "off_heap": "off-heap",
    "pyspark": "PySpark",
    "container": "container",
    "granted": "  as YARN grants it",
}


class SparkPrediction(Struct, frozen=True):
    engine: str
    executor: Sizes
    driver: Sizes
    findings: tuple[Finding, ...]
    inputs: tuple[Input, ...]
    changes: tuple[Change, ...]
    diagnoses: tuple[Diagnosis, ...]


def sheet_text(sheet: SparkPrediction, show_inputs: bool, local: bool) -> str:
    """In `local` mode the driver runs the tasks, and there is no executor."""
    columns = {"DRIVER": sheet.driver} if local else {"EXECUTOR": sheet.executor, "DRIVER": sheet.driver}
    sides = list(columns.values())
    rows = [
        [label, *(size(getattr(side, name) or None) for side in sides)]
        for name, label in _ROWS.items()
        if any(getattr(side, name) for side in sides)
    ]
    rows.insert(1, ["  collector", *(side.collector for side in sides)])
    findings = [wrap(finding.severity, finding.message) for finding in sheet.findings]
    blocks = [
        table(("", *columns), rows, tuple(columns)),
        "\n".join(_shares(sides[0], local)),
        "\n".join(findings) or "No findings.",
    ]
    if show_inputs:
        blocks.append(
            table(
                ("INPUT", "VALUE", "FROM"),
                [(each.name, printable(each.value), each.origin) for each in sheet.inputs],
            )
        )
    return "\n\n".join(blocks)


def _shares(executor: Sizes, local: bool) -> Iterator[str]:
    yield wrap(
        "heap", f"Spark reserves {size(RESERVED)} of each. Blocks within `storage` are safe from eviction."
    )
    if executor.slots:
        share = f"{size(executor.task_min)} to {size(executor.task_max)} of execution memory"
        yield wrap(
            "tasks",
            f"{count(executor.slots, 'task')} at once, each with {share} and"
            f" {size(executor.user // executor.slots)} for user objects.",
        )
    elif executor.slots is None and not local:
        yield wrap(
            "tasks", "One for each of the machine's cores. Set spark.executor.cores to see each one's share."
        )
