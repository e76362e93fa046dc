"""A recorded case is two files: NAME.jsonl.gz, an ordinary trace, and NAME.truth.json."""

import hashlib

import msgspec

from hmtop import paths
from hmtop.trace.writer import TraceWriter
from tests.benchmarks.truth import Checkpoint

FOLDER = paths.cache() / "scorecard"


class Truth(msgspec.Struct, frozen=True):
    """What is known of a task without asking hmtop."""

    role: str
    cause: str | None
    default_heap: bool
    failed: bool
    checkpoints: list[Checkpoint]


def work_folder(case, root):
    """For the two runs' own files. Its name changes with the case, so a changed case is recorded again."""
    digest = hashlib.sha256(msgspec.json.encode([case.job, case.roles], order="sorted")).hexdigest()
    return root / "runs" / f"{case.name}-{digest[:8]}"


def trace_path(root, name):
    return root / f"{name}.jsonl.gz"


def truth_path(root, name):
    return root / f"{name}.truth.json"


def save(root, name, events, truths):
    with TraceWriter(trace_path(root, name), overwrite=True) as writer:
        writer.write(events)
    truth_path(root, name).write_bytes(msgspec.json.encode(truths) + b"\n")


def read_truths(root, name):
    return msgspec.json.decode(truth_path(root, name).read_bytes(), type=dict[str, Truth])
