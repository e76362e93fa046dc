"""A JVM with no model. It gets a live range, and the alerts that need no prediction."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hmtop.engines.engine import Engine
from hmtop.events.jvm import Attempt

if TYPE_CHECKING:
    from hmtop.engines.saved import SavedAttempt, SavedJvm


class GenericEngine(Engine):
    def accounts(self, saved: Sequence[SavedJvm]) -> list[SavedAttempt]:
        from hmtop.engines.saved import SavedAttempt

        return [SavedAttempt(each, "other", Attempt(0, "", "")) for each in saved]


ENGINE = GenericEngine()
