"""How a run ended, from the engine's own words and never from hmtop."""

import msgspec

TRACE = "run.jsonl.gz"
_FILE = "outcome.json"


class Outcome(msgspec.Struct, omit_defaults=True):
    succeeded: bool = False
    began: float | None = None
    """When its first task did."""
    died: float | None = None
    victim: str = ""
    """Which died first: "driver", "executor", or a Tez task's JVM as the trace names it."""
    how: str = ""


def read_outcome(folder):
    """None unless the folder has a whole run."""
    file = folder / _FILE
    return msgspec.json.decode(file.read_bytes(), type=Outcome) if file.exists() else None


def write_outcome(folder, outcome):
    (folder / _FILE).write_bytes(msgspec.json.encode(outcome) + b"\n")
