"""An event log as a recording. It has no live set, so it tells only of sizes, peaks and failures."""

import io
from collections.abc import Callable, Iterator, Sequence

import msgspec

from hmtop.engines.spark import counters, keys
from hmtop.engines.spark.eventlog.entries import ListenerEvent, decode_entries, decode_entry
from hmtop.engines.spark.eventlog.files import EventLog
from hmtop.engines.spark.eventlog.python import with_python
from hmtop.engines.spark.eventlog.tally import ExecutorTally, Tally
from hmtop.engines.spark.keys import SparkSettings
from hmtop.engines.spark.names import DRIVER, EXECUTOR, attempt_name
from hmtop.engines.spark.sizes import RESERVED
from hmtop.errors import HmtopError, UnreachableError
from hmtop.events import Event
from hmtop.events.jvm import Attempt, Counters, Exit, Geometry, Jvm, LogFact, Problem, Role, Sample
from hmtop.inputs.lines import LONG_LINE, blocks_of
from hmtop.jvm.flags import geometry_of
from hmtop.text import count

Warn = Callable[[str], None]
_NO_LIVE_SET = "this event log has no live set"
_ADD_PLUGIN = "The plugin adds it: spark-submit $(hmtop plugin) JOB"


def recording(logs: Sequence[EventLog], warn: Warn) -> list[Event]:
    """Of several logs, one that cannot be read is left out."""
    events: list[Event] = []
    errors = []
    for log in logs:
        try:
            tally = tally_of(log, warn, Tally())
            lives = lives_of(log, tally, warn)
            events += [*tally.stages.events(tally.id), *lives]
        except UnreachableError:
            raise
        except HmtopError as error:
            errors.append(error)
    if not events:
        raise errors[0]
    for file in (file for log in logs for file in log.files):
        file.recording = True
    for skipped in errors:
        warn(f"Skipping {skipped}")
    return sorted(events, key=lambda event: event.t)


def tally_of(log: EventLog, warn: Warn, tally: Tally) -> Tally:
    unread = 0
    for file in log.files:
        for block in blocks_of(file, shorten=_without_plan):
            for entry in _entries(block):
                try:
                    tally.take(_decoded(entry) if isinstance(entry, bytes) else entry)
                except (msgspec.DecodeError, RecursionError):
                    log.damaged = True
                    # A log in progress may end within a line.
                    unread += not isinstance(entry, bytes) or entry.endswith(b"\n")
        if file.damage or not file.head:
            log.damaged = True
            if tally.executors and not file.name.endswith(".inprogress"):
                warn(f"{file.name} is cut short or damaged, so only its start was read.")
    if unread:
        warn(f"{log.name}: passed over {count(unread, 'line')} that could not be read.")
    if log.missing_parts:
        warn(f"{log.name}: some of its rolled files are missing.")
    return tally


def _without_plan(start: bytes) -> bytes:
    """A query whose plan is too long to read still has a number and a call site."""
    head, planned, _ = start.partition(b',"physicalPlanDescription"')
    return head + b',"hmtopPlanSize":%d}\n' % (LONG_LINE // 2) if planned else b""


def _entries(block: bytes) -> Sequence[ListenerEvent | bytes]:
    """Its lines, where they cannot all be decoded at once."""
    try:
        return decode_entries(block)
    except (msgspec.DecodeError, RecursionError):
        return [line for line in io.BytesIO(block) if not line.isspace()]


def _decoded(line: bytes) -> ListenerEvent:
    """It may be behind a collector's prefix."""
    return decode_entry(line[max(line.find(b'{"'), 0) :])


def lives_of(log: EventLog, tally: Tally, warn: Warn) -> list[Event]:
    """The events of each of its JVMs in turn."""
    if not tally.executors:
        log.files[0].require_whole()
        raise HmtopError(
            log.name,
            "no event in it names an executor or a driver",
            "Copy it as Spark wrote it, one event a line, once a task has run",
        )
    if not tally.ended:
        warn(f"{log.name} has no end: the application is still running, or its driver died.")
    tally.outcome.finish()
    tally.outcome.doubtful |= not log.whole or tally.outcome.open_jobs > 0
    driver = tally.executors.get(DRIVER)
    # A driver of which nothing was measured would be an empty row.
    told = driver and (
        DRIVER in tally.outcome.facts
        or driver.sums
        or driver.peaks[counters.MAX_HEAP_USED]
        or len(tally.executors) == 1
    )
    workers = [(each.added, each.removed or tally.now) for each in tally.executors.values() if each.sums]
    return [
        event
        for each in tally.executors.values()
        if told or each is not driver or DRIVER in tally.plugin.batches
        for event in tally.plugin.add_to(each.name, _life(tally, each, workers))
    ]


def _life(tally: Tally, executor: ExecutorTally, workers: list[tuple[float, float]]) -> Iterator[Event]:
    drives, host = executor.name == DRIVER, executor.host[:200] or "unknown"
    began = tally.began if drives else executor.added
    outcome, fact = tally.outcome, tally.outcome.facts.get(executor.name)
    end = max(executor.removed or tally.now, began, fact.t if fact else 0)
    key = f"{host}/{tally.id}:{tally.attempt}:{executor.name}/{began:.2f}"
    settings = tally.settings | keys.KEYS.allowed(executor.settings | {keys.VERSION.name: tally.version})
    local = drives and (settings.get(keys.MASTER.name) == "local" or bool(executor.sums))
    role: Role = "local" if local else "master" if drives else "task"
    heap, flags = _heap(SparkSettings({}, settings), DRIVER if drives else EXECUTOR, executor)
    yield Jvm(
        began,
        key,
        host,
        None,
        began,
        role,
        user=tally.user,
        java=tally.java,
        heap=heap,
        flags=flags,
        engine="spark",
    )
    kind = DRIVER if role == "master" else EXECUTOR
    yield Attempt(began, key, attempt_name(tally.id, executor.name), kind, tally.name, settings, tally.id)
    yield Problem(began, key, "stale", _NO_LIVE_SET, _ADD_PLUGIN)
    yield Counters(began, key, _counters(tally, executor))
    samples = [  # a stage logs its peaks when it ends, which can be after the executor has
        Sample(min(max(t, began), end), key, max(t - began, 0), "event-log", old_used=used)
        for t, used in executor.points
    ]
    yield from with_python(samples, *executor.python, SparkSettings({}, settings))
    if executor.sums:
        yield from tally.streams.facts(key, began, end, workers)
    if tally.ended or outcome.failed:
        ended = {"succeeded": int(not (outcome.failed or outcome.doubtful)), "failed": int(outcome.failed)}
        yield LogFact(end, key, "run_ended", ended)
    if fact:
        yield msgspec.structs.replace(fact, t=max(fact.t, began), jvm=key)
    elif tally.ended and not outcome.failed:
        yield LogFact(end, key, "done")
    if tally.ended or executor.removed or fact:
        yield Exit(end, key)


def _heap(settings: SparkSettings, side: str, executor: ExecutorTally) -> tuple[Geometry, tuple[str, ...]]:
    flags = tuple(
        " ".join(settings.stated(key[side]) or "" for key in (keys.DEFAULT_OPTIONS, keys.OPTIONS)).split()
    )
    xmx, fraction = settings.size(keys.MEMORY[side]) or 0, settings.number(keys.FRACTION)
    # A driver's heap is often set where no setting shows it, and its unified memory gives it away.
    implied = int(min(executor.peaks[counters.UNIFIED] / fraction + RESERVED, 2**50)) if fraction else 0
    if executor.peaks[counters.UNIFIED] and implied and not 0.8 * xmx <= implied <= 1.05 * xmx:
        xmx = implied
    return msgspec.structs.replace(geometry_of(flags), xmx=xmx or None), flags


def _counters(tally: Tally, executor: ExecutorTally) -> dict[str, int]:
    values = dict(executor.peaks + executor.sums)
    if executor.sums:
        values[counters.PYTHON_STAGES] = int(tally.scripted)
    if stage := executor.stage:
        lone = bool(stage.after_shuffle) and 0 < 3 * len(stage.failed) <= stage.succeeded
        values |= {
            counters.STAGE_TASKS: stage.tasks,
            counters.FIRST_STAGE: int(stage.after_shuffle is False),
            counters.SKEW: stage.skew,
            counters.LONE_FAILURE: int(lone),
        }
    return {name: min(value, counters.UNKNOWN - 1) for name, value in values.items() if value > 0}
