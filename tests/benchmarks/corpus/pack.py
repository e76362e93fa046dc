"""Makes a case's two small files from its raw folder, with today's readers of logs and settings."""

import json
import os
import tempfile
from bisect import bisect_left
from collections import defaultdict
from pathlib import Path

from msgspec.structs import replace

from hmtop.engines.mapreduce.jobconf import parse_job_xml
from hmtop.engines.registry import engine_of
from hmtop.events.jvm import Attempt, Collection, Counters, Exit, Jvm, LogFact, Sample
from hmtop.sources.tail import Logs
from hmtop.system.procfs import Process
from hmtop.trace.reader import read_events
from tests.benchmarks.corpus.outcomes import began_work, read_outcomes
from tests.benchmarks.neutral import neutral
from tests.benchmarks.scorecard.store import Truth, save
from tests.benchmarks.truth import Checkpoint, stuck

_LOGS = "syslog", "syslog.shuffle", "stderr", "stdout"
_AT_THE_BRINK = 0.85
"""A task that was set up to fail and survived is faulty if this share of its heap was live."""


def pack(case, raw, destination):
    watched, outcomes = json.loads((raw / "watched.json").read_text()), read_outcomes(raw)
    by_jvm = defaultdict(list)
    for event in read_events(raw / "trace.jsonl.gz"):
        by_jvm[event.jvm].append(event)
    events, truths = [], {}
    for own in by_jvm.values():
        jvm = [event for event in own if isinstance(event, Jvm)][-1]
        attempt = next((event.attempt for event in own if isinstance(event, Attempt)), None)
        if attempt in outcomes and isinstance(own[-1], Exit):  # or the recorder gave up before its end
            logs, sizes = raw / "logs" / watched[str(jvm.pid)]["container"], watched[str(jvm.pid)]["sizes"]
            began = began_work(logs)
            points = _checkpoints(raw / "probes" / f"{jvm.pid}.jsonl", own, sizes, began)
            own = neutral(_read_again(own, jvm, logs, sizes))
            cause, labelled = _label(case, attempt, outcomes, jvm, points)
            failed = outcomes[attempt].status == "FAILED"
            if failed and not labelled and case.fault and stuck(own):  # the recorder ended it
                cause, labelled, failed = case.fault.cause, True, False
            truths[attempt.split("_", 2)[2]] = Truth(
                case.tool,
                cause,
                not any(".java.opts" in key for key in case.settings),
                failed,
                points,
                own[0].jvm,
                began=began,
                labelled=labelled,
            )
            events += own
    save(destination, case.name, events, truths)
    return truths


def _label(case, attempt, outcomes, jvm, points):
    """The cause that it deserves, and whether it counts as healthy or faulty at all."""
    outcome, fault = outcomes[attempt], case.fault
    meant = fault and _side(attempt) == fault.side
    if outcome.died_of_memory:
        return (fault.cause if meant else case.surprise), bool(meant or case.surprise)
    if outcome.status != "SUCCEEDED":
        return None, False
    if not meant:
        return None, True
    if any(point.live >= _AT_THE_BRINK * (jvm.heap.xmx or float("inf")) for point in points):
        return fault.cause, True
    return None, fault.cause == "hot-key" and any(other.died_of_memory for other in outcomes.values())


def _side(attempt):
    return "map" if "_m_" in attempt else "reduce"


def _checkpoints(file, events, sizes, began):
    """The probe's pauses, after start-up, within which a whole poll fell."""
    samples = [event for event in events if isinstance(event, Sample) and event.old_used is not None]
    points = []
    for pause in map(json.loads, file.read_text().splitlines()):
        sample = next((sample for sample in samples if sample.t >= pause["t"]), None)
        polled = sample and next(t for t, _ in sizes if t >= sample.t)
        if sample and began and began <= pause["t"] and polled <= pause["until"]:
            points.append(Checkpoint("", 0, sample.t, 0, pause["live"]))
    return points


def _read_again(events, jvm, logs, sizes):
    """Each poll's log facts go before its sample, as they do live."""
    kept = [
        _with_settings(event, logs)
        for event in events
        if not isinstance(event, LogFact | Counters | Collection)
    ]
    polls = [event for event in kept if isinstance(event, Sample | Exit)]
    facts = dict(zip(map(id, polls), _replay_logs(jvm, logs, sizes, polls), strict=True))
    return [each for event in kept for each in (*facts.get(id(event), ()), event)]


def _with_settings(event, logs):
    if not (isinstance(event, Attempt) and event.settings and (logs / "job.xml").exists()):
        return event
    return replace(event, settings=parse_job_xml((logs / "job.xml").read_bytes(), "job.xml").settings)


def _replay_logs(jvm, logs, sizes, polls):
    """Grows a copy of each log as the task did, under the reader that follows live ones."""
    texts = {name: (logs / name).read_bytes() for name in _LOGS if (logs / name).exists()}
    times, copied = [t for t, _ in sizes], {}
    with tempfile.TemporaryDirectory() as copy:
        reader = Logs(Process(os.getpid()), jvm.jvm, None)
        reader.engine, paths = engine_of(jvm), [f"{copy}/{name}" for name in _LOGS]
        for poll in polls:
            for name, size in sizes[bisect_left(times, poll.t)][1].items():
                if name in texts and size != copied.get(name):
                    with Path(copy, name).open("ab") as file:
                        file.write(texts[name][copied.get(name, 0) : size])
                    copied[name] = size
            facts = reader.poll(poll.t, None if isinstance(poll, Exit) else paths, jvm.started)
            yield [fact for fact in facts if getattr(fact, "code", "") != "attempt"]
        reader.close()
