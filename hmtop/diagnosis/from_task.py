"""The diagnosis of a task that was watched or recorded. Its error is read by the same rules as a pasted
one."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from msgspec import structs

from hmtop.diagnosis import catalogue
from hmtop.diagnosis.conclusion import Cause, blame_stack, cause_of, conclude, refined
from hmtop.diagnosis.evidence import UNKNOWN, Evidence, PresentSettings
from hmtop.diagnosis.figures import add_figures
from hmtop.diagnosis.identify import named
from hmtop.diagnosis.jvms import ANY_JVM
from hmtop.diagnosis.log_text import LogText
from hmtop.diagnosis.matches import ErrorMatch, best_of, matches_in
from hmtop.diagnosis.rule import FailureKind
from hmtop.events.jvm import Jvm, LogFact
from hmtop.jvm.errors import NAME
from hmtop.model.diagnosis import Diagnosis
from hmtop.model.readings import Readings


def unmodelled(engine: str, jvm: Jvm, given: Mapping[str, str]) -> Evidence:
    """Of a JVM that only its own flags describe."""
    kinds = named(engine, jvm.role, LogText("")) if engine and jvm.role == "master" else ()
    kind, settings = kinds[0].jvm if kinds else ANY_JVM, PresentSettings(given)
    return Evidence(engine or UNKNOWN, kind, settings, heap=jvm.heap.xmx, container=jvm.container)


def diagnose_task(
    seen: Evidence, fatal: LogFact | None, readings: Readings | None = None
) -> Diagnosis | None:
    """None for a failure of which no rule knows anything."""
    switches = " ".join(f"{name}={value}" for name, value in seen.settings.values.items() if value == "true")
    text, match = _read(_worded(fatal), f"{seen.engine} {switches}")
    seen = replace(seen, settings=replace(seen.settings, text=text), readings=readings)
    seen.frames = fatal.frames if fatal else ()
    seen.at_end = readings.at_end if readings and any(readings.at_end) else seen.at_end
    told = None
    if fatal and match:
        seen.failure = match.message.shortage
        add_figures(seen, match)
        if fatal.code == "killed" and (limit := fatal.values.get("limit")):
            if fatal.text == "physical":
                seen.used, seen.container = fatal.values.get("used"), limit
            else:
                seen.reserved, seen.reserved_limit = fatal.values.get("used"), limit
        told = refined(match.rule, match.message, blame_stack(fatal.frames, seen, text.low))
        seen.by_stack = told.rule.name
    if readings and (readings.alerts or readings.python) and seen.failure not in ("limit", "none"):
        told = _weigh(_by_readings(seen, readings), told, readings)
    if told and told.rule.name == "unproven":
        likely = ((rule, rule.from_suspicion(seen)) for rule in catalogue.rules(seen.engine))
        told = next((cause_of(rule, summary=summary) for rule, summary in likely if summary), told)
    return told and structs.replace(conclude(told, seen), evidence=match.words if match else "")


def _worded(fact: LogFact | None) -> str:
    if fact is None or fact.code != "out_of_memory":
        return "" if fact is None else f"beyond {fact.text}" if fact.code == "killed" else fact.text
    error = fact.text if fact.values.get("guard") else f"{NAME}: {fact.text}"
    return "\n\tat ".join([error, *fact.frames])


@lru_cache(256)  # a view of the task is made for every frame of the screen
def _read(error: str, context: str) -> tuple[LogText, ErrorMatch | None]:
    whole = LogText(f"{error}\n{context}")
    matches = [each for each in matches_in(LogText(error), whole) if each.proof != FailureKind.THROWN]
    return whole, best_of(matches) if matches else None


def _by_readings(seen: Evidence, readings: Readings) -> Cause | None:
    alerts = readings.alerts
    on_heap = alerts.keys() - {"container-limit", "killed", "aborted"}
    if not seen.failure:
        if alerts.keys() & {"out-of-memory", "heap-exhaustion"}:
            seen.failure = "heap"
        elif passed := alerts.get("container-limit"):
            seen.failure = "virtual" if passed.limit == "virtual" else "physical"
    outside = not on_heap or (seen.by_stack != "" and seen.failure != "heap" and "killed" not in alerts)
    if not outside and seen.failure in ("physical", "virtual") and "killed" not in alerts:
        seen.failure = None
    for rule in catalogue.rules(seen.engine):
        if rule.outside == outside and (summary := rule.from_readings(seen, readings)):
            return cause_of(rule, summary=summary)
    return None


def _weigh(measured: Cause | None, told: Cause | None, readings: Readings) -> Cause | None:
    """Readings outrank a stack that shows only the last straw."""
    if not (measured and told):
        return measured or told
    if told.rule is measured.rule:
        return told._replace(summary=measured.summary) if readings.course or not told.rule.general else told
    if measured.rule.name == "user-objects" and (told.rule.name != "heap-full" or not readings.course):
        return told
    if measured.rule.general and not (told.rule.general or readings.course):
        return told
    if told.certain or told.rule.general:
        return told if told.certain and not told.rule.general else measured
    # If most of the heap was still free, what had built up is not what it died of.
    sudden = measured.rule.name == "accumulation" and 2 * readings.most_held < (readings.plan.max_heap or 0)
    return told if sudden or measured.rule.name == "off-heap" else measured
