"""A task's true live set, from a twin run that collects the whole heap at checkpoints.

Both runs pass the same checkpoints, counted in records (adapters/hadoop's Probe.java). The unforced run only
notes when it passed each, so its heap behaves as it would with nobody watching.
"""

from pathlib import Path

import msgspec

from hmtop.events.jvm import Sample

EXACT_COLLECTIONS = {
    "UseZGC": "-XX:ZFragmentationLimit=1",
    "UseShenandoahGC": "-XX:-ExplicitGCInvokesConcurrent",
    "": "-XX:MarkSweepDeadRatio=0 -XX:TLABSize=32k -XX:-ResizeTLAB",
}
"""By default a full collection may leave dead objects in place, and a thread that allocates just after it
counts as several MiB."""

_PATIENCE = 40


def stuck(events):
    """Whether a JVM has done little but collect for its last 40 samples. It can go on so for hours."""
    times = [event.full_time or 0 for event in events if isinstance(event, Sample) and event.old_used]
    return len(times) > _PATIENCE and times[-1] - times[-1 - _PATIENCE] > 0.7 * _PATIENCE


class Checkpoint(msgspec.Struct, frozen=True):
    phase: str
    records: int
    """Input records so far. In the shuffle, segments."""
    t: float
    used: int
    """Before any forced collection."""
    live: int | None = None


def probed(job, folder):
    """`job`, noting in `folder` when each task passes each checkpoint."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    return job.having({"demo.probe.dir": Path(folder).resolve()})


def twin(job, folder):
    """`job` at full speed, noting the live set at each checkpoint."""
    settings = {"demo.probe.force": 1, "demo.probe.hold": 0}
    for side in ("map", "reduce"):
        key = f"mapreduce.{side}.java.opts"
        options = job.settings.get(key, "")
        exact = [flag for collector, flag in EXACT_COLLECTIONS.items() if collector in options]
        settings |= {key: " ".join([options, *exact]).strip(), f"demo.{side}.seconds": 0}
    return probed(job, folder).having(settings, name=f"{job.name}-twin")


def read_checkpoints(folder):
    """Each task's checkpoints in order, under a name such as `m_000003`."""
    decoder = msgspec.json.Decoder(Checkpoint)
    return {
        task_name(path.stem): decoder.decode_lines(path.read_bytes())
        for path in sorted(Path(folder).glob("attempt_*.jsonl"))
    }


def task_name(attempt):
    return "_".join(attempt.split("_")[3:5])


def lined_up(unforced, forced):
    """The checkpoints that both runs reached, with the times of the one and the live set of the other."""
    live = {(point.phase, point.records): point.live for point in forced}
    return [
        msgspec.structs.replace(point, live=live[point.phase, point.records])
        for point in unforced
        if (point.phase, point.records) in live
    ]
