"""A JVM with no model. It gets a live range, and the alerts that need no prediction."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hmtop.engines.engine import Engine
from hmtop.events.jvm import Attempt

if TYPE_CHECKING:
    from hmtop.engines.saved import Account, SavedJvm


class GenericEngine(Engine):
    def accounts(self, saved: Sequence[SavedJvm]) -> list[Account]:
        from hmtop.engines.saved import Account

        return [Account(each, "other", Attempt(0, "", "")) for each in saved]


ENGINE = GenericEngine()
