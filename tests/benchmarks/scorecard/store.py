"""A recorded case is two files: NAME.jsonl.gz, an ordinary trace, and NAME.truth.json."""

import hashlib
import shutil
from pathlib import Path

import msgspec

from hmtop import paths
from hmtop.trace.writer import TraceWriter
from tests.benchmarks.truth import Checkpoint, lined_up, read_checkpoints

FOLDER = paths.cache() / "scorecard"
RECORDINGS = Path(__file__).parents[2] / "recordings"
"""The throttled cases, and a folder ENGINE/HALF for each half of each engine's unthrottled ones."""


class Truth(msgspec.Struct, frozen=True, omit_defaults=True):
    """What is known of a task without asking hmtop."""

    role: str
    cause: str | None
    default_heap: bool
    failed: bool
    checkpoints: list[Checkpoint]
    jvm: str | None = None
    """As the trace names it. Without it, the truth's own name is that of a MapReduce task."""
    attempt: str | None = None
    """Where only one of the JVM's attempts is meant."""
    began: float | None = None
    """When start-up was over and the work began."""
    labelled: bool = True
    """False if it is neither clearly healthy nor clearly faulty, so that only its checkpoints count."""


def work_folder(case, root):
    """For the two runs' own files. Its name changes with the case, so a changed case is recorded again."""
    digest = hashlib.sha256(msgspec.json.encode([case.job, case.roles], order="sorted")).hexdigest()
    return root / "runs" / f"{case.name}-{digest[:8]}"


def trace_path(root, name):
    return root / f"{name}.jsonl.gz"


def truth_path(root, name):
    return root / f"{name}.truth.json"


def is_recorded(case, root):
    work = work_folder(case, root)
    return all(path.exists() for path in (work / "forced", work / "watched", truth_path(root, case.name)))


def save_watched(folder, events, failed):
    with TraceWriter(folder / "trace.jsonl.gz") as writer:
        writer.write(events)
    (folder / "failed").write_text(" ".join(failed))


def publish(case, root):
    """Makes the case's two files from its two runs."""
    watched, forced = work_folder(case, root) / "watched", work_folder(case, root) / "forced"
    times, sizes = read_checkpoints(watched), read_checkpoints(forced)
    failed = (watched / "failed").read_text().split()
    truths = {
        task: Truth(
            role.name,
            role.cause,
            not case.flags,
            task in failed,
            lined_up(times.get(task, []), sizes.get(task, [])),
        )
        for task, role in case.roles.items()
    }
    shutil.copy(watched / "trace.jsonl.gz", trace_path(root, case.name))
    truth_path(root, case.name).write_bytes(msgspec.json.encode(truths) + b"\n")


def save(root, name, events, truths):
    root.mkdir(parents=True, exist_ok=True)
    with TraceWriter(trace_path(root, name), overwrite=True) as writer:
        writer.write(events)
    truth_path(root, name).write_bytes(msgspec.json.encode(truths) + b"\n")


def names_in(root):
    return sorted(path.name.removesuffix(".truth.json") for path in root.glob("*.truth.json"))


def read_truths(root, name):
    return msgspec.json.decode(truth_path(root, name).read_bytes(), type=dict[str, Truth])
