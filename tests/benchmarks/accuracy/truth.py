"""What really happened in each task of a recorded run."""

import re
from datetime import datetime

import msgspec

from hmtop.engines.mapreduce.formulas.whole_job import Platform
from hmtop.formats.gclog import GcLogParser
from hmtop.text import MIB
from tests.benchmarks.truth import read_checkpoints, task_name
from tests.engines.mapreduce.tasks import syslog_parser


class Observed(msgspec.Struct):
    forced: bool
    live: dict[str, int]
    """Of a forced task, the highest live set in each phase."""
    before_gc: dict[str, int]
    """The highest usage in each phase that had a collection."""
    spills: int
    merges: int
    collections: list
    checkpoints: list


def read_run(folder):
    """The platform, and what each task did, under a name such as `m_000001`."""
    checkpoints, tasks, platform = read_checkpoints(folder / "probe"), {}, None
    for log in sorted(folder.glob("logs/*/gc.log")):
        syslog = "".join(path.read_text() for path in sorted(log.parent.glob("syslog*")))
        name = task_name(re.search(r"Task:(attempt_\w+) is done", syslog)[1])
        facts = sorted(_parsed(syslog_parser("jvm"), syslog), key=lambda fact: fact.t)
        collections = [
            gc
            for gc in _parsed(GcLogParser("jvm", _started(log.read_text())), log.read_text())
            if getattr(gc, "before", 0)
        ]
        tasks[name] = _observed(
            checkpoints[name], [fact for fact in facts if hasattr(fact, "code")], collections
        )
        platform = _platform(log.read_text())
    return platform, tasks


def _parsed(parser, text):
    return [event for line in text.splitlines() for event in parser.feed(line)]


def _started(log):
    time, uptime = re.match(r"\[(\S+?)\]\[([\d.]+)s\]", log).groups()
    return datetime.fromisoformat(time).timestamp() - float(uptime)


def _platform(log):
    java, cpus, memory = (
        re.search(pattern, log)[1] for pattern in (r"Version: (\d+)", r"CPUs: (\d+)", r"Memory: (\d+)M")
    )
    return Platform(java=java, host_memory=int(memory) * MIB, cpus=int(cpus))


def _observed(checkpoints, facts, collections):
    live = {}
    for point in checkpoints:
        live[point.phase] = max(live.get(point.phase, 0), _live(point, collections))
    starts = _phase_starts(checkpoints, facts)
    before_gc = {}
    for gc in collections:
        phase = [phase for phase, start in starts.items() if start <= gc.t - gc.pause][-1]
        before_gc[phase] = max(before_gc.get(phase, 0), gc.before)
    # Usage may also rise after a phase's last collection.
    for point in checkpoints:
        if point.phase in before_gc:
            before_gc[point.phase] = max(before_gc[point.phase], point.used)
    codes = [fact.code for fact in facts]
    forced = checkpoints[0].live is not None
    return Observed(
        forced,
        live,
        before_gc,
        codes.count("spill_end"),
        codes.count("memory_merge_start"),
        collections,
        checkpoints,
    )


def _live(point, collections):
    """The probe's figure can include buffers that other threads took just after the collection.

    The log's cannot, but is cut to whole megabytes. Both err upwards, so the lower one is nearer.
    """
    if point.live is None:
        return 0
    nearest = min((gc for gc in collections if gc.kind == "full"), key=lambda gc: abs(gc.t - point.t))
    return min(point.live, nearest.after + MIB) if abs(nearest.t - point.t) < 0.05 else point.live


def _phase_starts(checkpoints, facts):
    def times(code):
        return [fact.t for fact in facts if fact.code == code]

    if checkpoints[0].phase != "setup":
        return {"shuffle_sort": 0, "reduce": times("reduce_input")[0]}
    starts = {"setup": 0, "map_spill": checkpoints[0].t}
    return starts | ({"merge": times("spill_end")[-1]} if times("spill_end") else {})
