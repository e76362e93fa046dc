"""Makes the scorecard's recordings from a captured batch, as the present code would have recorded it live."""

import json
import re
from collections import defaultdict

import msgspec
from msgspec.structs import replace

from hmtop.engines import registry
from hmtop.engines.spark import ENGINE, keys, names
from hmtop.engines.spark.live.rest import read_description, read_report
from hmtop.engines.spark.live.spark_jvm import SparkFollower
from hmtop.events.jvm import Attempt, Exit, Jvm, Sample
from hmtop.formats.settings import parse_properties
from hmtop.formats.tasklog.parser import TaskLogParser
from hmtop.jvm.command import parse_command
from hmtop.trace.reader import read_events
from tests.benchmarks.neutral import neutral
from tests.benchmarks.scorecard.store import Truth
from tests.benchmarks.truth import Checkpoint

_DEMO_YARN = {"yarn.scheduler.minimum-allocation-mb": "64"}


def recordings(batch, folder):
    """For each application, its name, events and truths."""
    lives = _lives(folder)
    console = (folder / "console.log").read_text(errors="replace")
    ids = dict.fromkeys(re.findall(r"(?:with app ID|Submitted application) (app[\w-]+)", console))
    failures = set(re.findall(r"^outcome (\S+) \S+ failed", console, re.MULTILINE))
    alone = len(batch.applications) == 1
    for application, id_ in zip(batch.applications, ids, strict=False):
        failed = application.name in failures or (alone and (folder / "exit").read_text() != "0")
        # A driver that ran several applications is nobody's in particular.
        own = [
            life
            for life in lives
            if _attempt(life).attempt.startswith(id_) or (alone and _attempt(life).kind == "driver")
        ]
        worked = [life for life in own if _began(life)]
        truths = {
            _attempt(life).attempt: _truth(application, life, failed, worked, folder) for life in worked
        }
        yield (
            application.name,
            neutral(sorted((e for life in worked for e in life), key=lambda e: e.t)),
            truths,
        )


def _attempt(life):
    return next(event for event in life if isinstance(event, Attempt))


def _began(life):
    codes = ("stage_started",) if _attempt(life).kind == "driver" else ("task_started",)
    return next((event.t for event in life if getattr(event, "code", "") in codes), None)


def _truth(application, life, failed, worked, folder):
    """The fault is the driver's or the first executor's. Others of a faulty application are not counted."""
    jvm, kind = life[0], _attempt(life).kind
    victim = "driver" if application.cause == "collected-results" else "executor"
    faulty = application.cause and life is next(each for each in worked if _attempt(each).kind == victim)
    probed = folder / "live" / f"{jvm.pid}.jsonl"
    points = [json.loads(line) for line in probed.read_text().splitlines()] if probed.exists() else []
    times = [event.t for event in life if isinstance(event, Sample)]
    paused = [
        (next((t for t in times if point["t"] <= t <= point["until"]), None), point["live"])
        for point in points
    ]
    return Truth(
        role=f"{kind}, {application.program.split()[0]}",
        cause=application.cause if faulty else None,
        default_heap=False,
        failed=bool(faulty and failed),
        checkpoints=[Checkpoint("", 0, t, 0, live) for t, live in paused if t],
        jvm=neutral([jvm])[0].jvm,
        began=_began(life),
        labelled=failed if faulty else not failed or kind != victim,
    )


def _lives(folder):
    seen = defaultdict(list)
    for event in read_events(folder / "samples.jsonl.gz"):
        if isinstance(event, Jvm | Sample | Exit):
            seen[event.jvm].append(event)
    reports = _reports(folder / "rest.jsonl")
    lives = (_relived(events, folder, reports) for events in seen.values())
    return [life for life in lives if life]


def _reports(path):
    reports = []
    for line in path.read_text().splitlines() if path.exists() else ():
        asked = json.loads(line)

        def get(path, replies=asked["replies"]):
            return msgspec.json.encode(replies[path.split("/", 2)[2] if path else ""])

        try:
            reports.append((asked["t"], read_report(get, read_description(get))))
        except msgspec.ValidationError:
            continue  # an error page of a driver that was starting
    return reports


def _relived(events, folder, reports):
    noted = folder / "jvms" / f"{events[0].pid}.json"
    facts = json.loads(noted.read_text()) if noted.exists() else {"command": []}
    command = parse_command(facts["command"][1:])
    if not (role := names.role_of(command, ())):
        return None
    described = {"role": role, "engine": ENGINE.name}
    follower = SparkFollower(command, None, {})
    jvm, attempt = follower.introduce(replace(events[0], **described))
    if facts["conf"]:
        follower.learn(
            _DEMO_YARN | keys.WHOLE | parse_properties(facts["conf"], "") | names.stated_by(command)
        )
    log = _Log(jvm.jvm, folder / "logs" / f"{jvm.pid}.log", facts["lengths"])
    own = [(t, report) for t, report in reports if attempt.job_id in ("", report.application.id)]
    life = []
    for event in events:
        if not isinstance(event, Jvm):
            heard = follower.hear(
                event.t, next((report for t, report in reversed(own) if t <= event.t), None)
            )
            life += [*follower.tell(event.t, {}, log.until(event.t, isinstance(event, Exit))), *heard]
        life.append(replace(event, **described) if isinstance(event, Jvm) else event)
    return life


class _Log:
    def __init__(self, jvm, path, lengths):
        self._data, self._lengths, self._read = path.read_bytes() if path.exists() else b"", lengths, 0
        self._parser = TaskLogParser(jvm, [ENGINE.log_reader(jvm)], registry.RELAYS)

    def until(self, t, last):
        """Its length was noted just after each sample, which is also when a live watcher reads it."""
        length = len(self._data) if last else max((n for at, n in self._lengths if at <= t + 0.5), default=0)
        end = max(self._data.rfind(b"\n", 0, length) + 1, self._read)
        lines, self._read = self._data[self._read : end].decode(errors="replace").splitlines(), end
        said = [fact for line in lines for fact in self._parser.feed(line, t)]
        return [replace(fact, t=t) for fact in said + (self._parser.flush() if last or not lines else [])]
