"""Tez's names for its JVMs, DAGs and attempts."""

import re
from typing import NamedTuple

from hmtop.events.jvm import Attempt, Role

ROLES: dict[str, Role] = {
    "org.apache.tez.runtime.task.TezChild": "task",
    "org.apache.tez.dag.app.DAGAppMaster": "master",
}
ATTEMPT = r"attempt_\d{1,20}_\d{1,10}_\d{1,10}_\d{1,10}_\d{1,10}_\d{1,10}"
ATTEMPT_LOG = re.compile(rf"syslog_({ATTEMPT})", re.ASCII)
MAX_NAME = 200


class AttemptId(NamedTuple):
    cluster: str
    application: str
    dag: str
    vertex: str
    task: str
    retry: str

    @property
    def dag_id(self) -> str:
        return f"dag_{self.cluster}_{self.application}_{self.dag}"

    @property
    def vertex_id(self) -> str:
        return f"vertex_{self.cluster}_{self.application}_{self.dag}_{self.vertex}"

    def short(self, vertex_name: str | None) -> str:
        """`Map 1 #3`, and `Map 1 #3.1` for its second try."""
        retry = f".{self.retry}" if int(self.retry) else ""
        return f"{vertex_name or f'vertex {int(self.vertex)}'} #{int(self.task)}{retry}"


def parse_attempt(text: str) -> AttemptId | None:
    return AttemptId(*text.split("_")[1:]) if re.fullmatch(ATTEMPT, text, re.ASCII) else None


def attempt_event(jvm: str, attempt: str, vertex: str = "", dag: str = "") -> Attempt:
    """Its kind is its vertex, whose other tasks are the ones that it can be compared with."""
    named = parse_attempt(attempt)
    return Attempt(
        0, jvm, attempt, vertex[:MAX_NAME] or None, dag[:MAX_NAME], job_id=named.dag_id if named else ""
    )


def application_of(container: str) -> str:
    match = re.fullmatch(r"container_(?:e\d+_)?(\d+_\d+)_\d+_\d+", container, re.ASCII)
    return f"application_{match[1]}" if match else ""
