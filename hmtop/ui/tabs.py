"""The tabs, in order. Each is imported only once the first is on show, which keeps start-up short."""

import importlib
from typing import NamedTuple

from hmtop.ui.tab import Tab


class TabEntry(NamedTuple):
    title: str

    def load(self) -> type[Tab]:
        module = importlib.import_module(f"hmtop.ui.{self.title.lower()}.tab")
        tab: type[Tab] = getattr(module, f"{self.title}Tab")
        return tab


TABS = tuple(map(TabEntry, ("Tasks", "Heap", "Model", "Alerts", "Sort")))
