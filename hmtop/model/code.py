"""Where in the user's own code a trouble is."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from hmtop.events.stages import Operator, Query, Stage
from hmtop.text import MIB, count, size

_GLYPHS = {"blamed": "▶", "candidate": "?", "stage": "│", "": " "}
_DEEPEST = 24


class Work(NamedTuple):
    """What a JVM was doing when it failed or was flagged, and what its job had done by then."""

    stages: Sequence[Stage] = ()
    """Several, where they ran at once and nothing says which it was in."""
    query: Query | None = None
    all_stages: Sequence[Stage] = ()
    all_queries: Sequence[Query] = ()

    @property
    def operators(self) -> list[Operator]:
        return [operator for stage in self.stages for operator in stage.operators]


class PlanLine(Struct, frozen=True):
    depth: int
    text: str
    mark: str = ""
    """`blamed`, `candidate`, or `stage` for the rest of the stage."""

    @property
    def drawn(self) -> str:
        return f"{_GLYPHS[self.mark]} {' ' * min(self.depth, _DEEPEST)}{self.text}"


class Code(Struct, frozen=True):
    """Its fields are JSON keys. None is unknown."""

    operator: str | None = None
    call_site: str | None = None
    python: str | None = None
    """The function that a Python worker was in, such as `normalise at job.py:17`."""
    query: int | None = None
    query_title: str | None = None
    stage: int | None = None
    operator_detail: str | None = None
    keys: tuple[str, ...] = ()
    """The operator's columns."""
    candidates: tuple[str, ...] = ()
    """Where the evidence singles out no operator, those that it may be."""
    plan: tuple[PlanLine, ...] = ()

    @property
    def sentence(self) -> str:
        """Empty where nothing is known."""
        title = f" ({self.query_title})" if self.query_title else ""
        parts = (
            self.python,
            self.operator_detail or self.operator,
            self.stage is not None and f"stage {self.stage}",
            self.query is not None and f"query {self.query}{title}",
            self.call_site and f"called at {self.call_site}",
        )
        where = ", ".join(part for part in parts if part)
        unsure = f"The evidence proves no one operator. Candidates: {'; '.join(self.candidates)}."
        where = where[:1].upper() + where[1:] if not (self.python or self.operator) else where
        return " ".join(filter(None, (where and f"{where}.", unsure * bool(self.candidates))))


def plan_text(operator: Operator) -> str:
    held = (operator.memory or 0) >= MIB and size(operator.memory)
    figures = (operator.rows and count(operator.rows, "row"), held, operator.call_site)
    shown = ", ".join(figure for figure in figures if figure)
    return f"{operator.label}  ({shown})" if shown else operator.label
