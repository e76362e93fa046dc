"""One contender's turn."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from hmtop.events.bench import BenchPlan

Fields = dict[str, Any]


class Trial:
    """What it holds when it is made counts as part of the idle process, so its data waits for `prepare`."""

    def __init__(self, plan: BenchPlan, contender: str, folder: Path) -> None:
        self.plan, self.contender, self.folder = plan, contender, folder
        self.resources = ExitStack()

    def prepare(self) -> None:
        """Not timed, but its memory counts."""

    def run(self) -> None:
        """Timed. Its long calls must release the GIL."""
        raise NotImplementedError

    def gauges(self) -> Fields:
        """Fields of a BenchSample. Another thread calls this during `run`."""
        raise NotImplementedError

    def verify(self) -> Fields:
        """Fields of the BenchResult, `verified` among them."""
        raise NotImplementedError
