"""What became of a recorded job's attempts, from Hadoop's own files. hmtop has no say in it."""

import json
import re
from datetime import datetime

from msgspec import Struct

_MEMORY = re.compile(
    r"OutOfMemoryError|Java heap space|GC overhead limit|beyond the 'PHYSICAL' memory limit"
    r"|MapJoinMemoryExhaustion|ParquetMemoryManager"  # Hive's and Parquet's own guards
)
_BEGAN = re.compile(r"^(\S+ \S+) .*(?:Processing split|MergerManager: memoryLimit)", re.M)


class Outcome(Struct, frozen=True):
    status: str
    """SUCCEEDED, FAILED or KILLED."""
    error: str
    seconds: float
    counters: dict[str, int]

    @property
    def died_of_memory(self):
        return self.status != "SUCCEEDED" and bool(_MEMORY.search(self.error))


def read_outcomes(folder):
    """By attempt."""
    started, outcomes = {}, {}
    for history in sorted((folder / "history").glob("*.jhist")):
        for line in history.read_text().splitlines()[2:]:
            (event,) = json.loads(line)["event"].values() if line.strip() else ({},)
            attempt = event.get("attemptId")
            if attempt and "startTime" in event:
                started[attempt] = event["startTime"]
            elif attempt and "finishTime" in event:
                seconds = (event["finishTime"] - started.get(attempt, event["finishTime"])) / 1000
                status = event.get("taskStatus") or event["status"]
                outcomes[attempt] = Outcome(status, event.get("error", ""), seconds, _counters(event))
    return outcomes


def _counters(event):
    counters = event.get("counters") or {}
    groups = counters.get("groups") or next(iter(counters.values()), {}).get("groups", [])
    return {count["name"]: count["value"] for group in groups for count in group["counts"]}


def began_work(logs):
    """When the task was past the JVM's start-up and turned to its input, if it did."""
    found = _BEGAN.search("".join(log.read_text(errors="replace") for log in sorted(logs.glob("syslog*"))))
    return datetime.fromisoformat(found[1].replace(",", ".")).timestamp() if found else None
