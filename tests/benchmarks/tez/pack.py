"""Makes a case's two small files from its raw folder, with today's follower and readers."""

import contextlib
import json
import os
import re
import shutil
import tempfile
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from hmtop.engines.tez import ENGINE
from hmtop.events.jvm import Attempt, Exit, Jvm, Sample
from hmtop.jvm.command import parse_command
from hmtop.sources.tail import Logs
from hmtop.system.procfs import Process
from hmtop.trace.reader import read_events
from tests.benchmarks.neutral import neutral
from tests.benchmarks.scorecard.store import Truth, save
from tests.benchmarks.truth import stuck

_FINISHED = re.compile(r"TASK_ATTEMPT_FINISHED\]: vertexName=(.+?), taskAttemptId=(\w+),.*? status=(\w+)(.*)")
_OF_MEMORY = re.compile(r"OutOfMemoryError|Out Of Memory|beyond the '\w+' memory limit")


def pack(case, raw, destination):
    watched, outcomes = json.loads((raw / "watched.json").read_text()), _outcomes(raw)
    by_jvm = defaultdict(list)
    for event in read_events(raw / "trace.jsonl.gz"):
        by_jvm[event.jvm].append(event)
    events, truths = [], {}
    for own in by_jvm.values():
        seen = watched[str(next(event.pid for event in own if isinstance(event, Jvm)))]
        logs = raw / "logs" / seen["container"]
        own = neutral(list(_follow_again(own, logs, seen)))
        for attempt in dict.fromkeys(event.attempt for event in own if isinstance(event, Attempt)):
            if truth := _truth(case, attempt, outcomes, logs, stuck(own)):
                truths[attempt.split("_", 3)[3]] = replace(truth, jvm=own[0].jvm)
        events += own
    save(destination, case.name, events, truths)


def _outcomes(raw):
    """Each attempt's vertex, status and diagnostics, by the master."""
    text = "".join(log.read_text(errors="replace") for log in raw.glob("logs/*/syslog_dag*"))
    return {attempt: (vertex, status, rest) for vertex, attempt, status, rest in _FINISHED.findall(text)}


def _truth(case, attempt, outcomes, logs, stalled):
    """Faulty: it was set up to die of memory, and died or did nothing but collect.

    Healthy: it finished, and none of its vertex died.
    """
    if attempt not in outcomes:
        return None
    vertex, status, diagnostics = outcomes[attempt]
    own_words = "".join((logs / name).read_text(errors="replace") for name in (f"syslog_{attempt}", "stderr"))
    died = status == "FAILED" and bool(_OF_MEMORY.search(diagnostics + own_words))
    failing = {name for name, ending, _ in outcomes.values() if ending == "FAILED"}
    healthy = status == "SUCCEEDED" and vertex not in failing and bool(failing or not case.fault)
    default_heap = "-Xmx" not in case.settings.get("hive.tez.java.opts", "")
    cause = case.fault if died or (stalled and status == "FAILED") else None
    began = datetime.fromisoformat(own_words[:19]).timestamp()
    return Truth(
        vertex, cause, default_heap, died, [], attempt=attempt, began=began, labelled=healthy or bool(cause)
    )


def _follow_again(events, logs, seen):
    """Grows a copy of each log as the container did. A poll's facts go before its sample."""
    texts = {path.name: path.read_bytes() for path in logs.iterdir()}
    with tempfile.TemporaryDirectory() as copy, contextlib.chdir(copy):
        shutil.copy(logs / "tez-conf.pb", copy)
        command = parse_command(
            [re.sub(r"(container\.log\.dir=).*", rf"\1{copy}", word) for word in seen["command"][1:]]
        )
        jvm = [event for event in events if isinstance(event, Jvm)][-1]
        jvm = replace(jvm, t=events[0].t, role="task", engine=ENGINE.name, container=None)
        follower, reader = (
            ENGINE.follow(command, Process(os.getpid()), {}),
            Logs(Process(os.getpid()), jvm.jvm, None),
        )
        reader.engine = ENGINE
        yield follower.describe(jvm.t, 0, jvm)
        for poll in (event for event in events if isinstance(event, Sample | Exit)):
            sizes = next((sizes for t, sizes in seen["sizes"] if t >= poll.t), seen["sizes"][-1][1])
            for name in sorted(sizes, key=lambda name: texts[name][:23]):
                with Path(name).open("ab") as file:
                    file.write(texts[name][file.tell() : sizes[name]])
            logged = reader.poll(poll.t, follower.log_paths(), jvm.started)
            logged += reader.poll(poll.t, None, jvm.started) if isinstance(poll, Exit) else []
            yield from (replace(event, t=max(event.t, jvm.t)) for event in follower.tell(poll.t, {}, logged))
            yield poll
        reader.close()
