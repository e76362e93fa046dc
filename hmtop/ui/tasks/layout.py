"""How the Tasks tab shares its lines."""

from typing import Literal, NamedTuple

Level = Literal["jobs", "tasks", "details"]
_LEAST_CHART = 7


class Heights(NamedTuple):
    jobs: int = 0
    table: int = 0
    subject: int = 0
    chart: int = 0
    evidence: int = 0
    empty: int = 0


def share_height(level: Level | None, height: int, tasks: int, evidence: int, long: bool) -> Heights:
    """`evidence` is the lines that it would take unabridged. A level of None has nothing to list."""
    if level is None:
        return Heights(empty=height)
    if level == "jobs":
        return Heights(jobs=height)
    if level == "details":
        evidence = max(1, min(evidence, height // 2))
        if height - evidence - 1 < _LEAST_CHART:
            return Heights(subject=1, evidence=max(1, height - 1))
        return Heights(subject=1, chart=height - evidence - 1, evidence=evidence)
    evidence = min(evidence, 6 if height >= 30 else 4 if height >= 18 else height // 5)
    table = 1 + min(tasks, max(2, height // 4 - (height < 30)))
    subject = int(height >= 26)
    chart = height - table - subject - evidence
    if long or chart < _LEAST_CHART:
        return Heights(table=height - evidence, evidence=evidence)
    return Heights(table=table, subject=subject, chart=chart, evidence=evidence)
