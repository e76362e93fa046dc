"""Ships adapters/ inside the wheel, as hmtop/_adapters."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class AdaptersHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            build_data["force_include"][str(Path(self.root, "adapters/hadoop"))] = "hmtop/_adapters/hadoop"
