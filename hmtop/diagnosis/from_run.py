"""The diagnoses of a whole run, and the advice that they come to."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from msgspec import structs

from hmtop.diagnosis import catalogue
from hmtop.diagnosis.conclusion import cause_of, conclude
from hmtop.diagnosis.evidence import Evidence
from hmtop.model.diagnosis import Advice, Change, Diagnosis
from hmtop.model.views import FAILED, TaskSummary


def diagnose_run(
    tasks: Sequence[TaskSummary], evidence_of: Callable[[TaskSummary], Evidence]
) -> list[Diagnosis]:
    """Of one job: each cause of its tasks' trouble, the gravest first, or else what would suit them
    better."""
    alike: dict[tuple[str, str], list[Diagnosis]] = {}
    for task in sorted(tasks, key=lambda task: (task.view.ending not in FAILED, -(task.max_rss or 0))):
        if found := task.view.diagnosis:
            named = structs.replace(found, attempt=task.view.attempt or task.view.name)
            alike.setdefault((found.subject, found.cause), []).append(named)
    troubles = [structs.replace(each[0], count=max(len(each), each[0].count)) for each in alike.values()]
    troubles.sort(
        key=lambda each: (each.failure in (None, "none"), each.cause == "user-objects", -each.count)
    )
    if any(each.failure or each.changes for each in troubles) or any(t.view.ending in FAILED for t in tasks):
        return troubles
    kinds: dict[object, list[TaskSummary]] = {}
    for task in tasks:
        if task.inputs and task.inputs.role != "master":
            kinds.setdefault(task.inputs.kind if task.view.engine != "tez" else "", []).append(task)
    for group in kinds.values():
        largest = max(group, key=lambda task: (task.view.max_heap or 0, task.peaks.heap))
        seen = replace(evidence_of(largest), tasks=group, run=tasks)
        told = ((rule, rule.from_run(seen)) for rule in catalogue.rules(seen.engine))
        causes = [cause_of(rule, summary=summary) for rule, summary in told if summary]
        # Each is worked out from the present settings, so two of them may not hold together.
        tunings = [conclude(cause, seen) for cause in causes]
        troubles += [each for each in tunings if each.changes][:1] or tunings
    return troubles


def advice_from(diagnoses: Iterable[Diagnosis], notes: Iterable[str] = (), failed: bool = False) -> Advice:
    """The best cure of each. Of two values for one setting, the one that asks for more memory stands."""
    found, changes = tuple(diagnoses), dict[str, Change]()
    for change in (change for each in found for change in each.first):
        known = changes.setdefault(change.key, change)
        if change.value and (not known.value or change.saves < known.saves):
            changes[change.key] = change
    said = [text for each in found for text in (*[each.summary][: not each.changes], *each.advice)]
    return Advice(
        None,
        None,
        None,
        tuple(changes.values()),
        tuple(dict.fromkeys([*(each.holder for each in found if each.holder), *said, *notes])),
        any(each.needs_code_change for each in found),
        failed,
        found,
    )
