"""Turning what the user types into changed settings."""

from typing import NamedTuple

from hmtop.engines.engine import Engine
from hmtop.errors import HmtopError
from hmtop.jvm.flags import amount, heap_flags
from hmtop.jvm.options import with_heap
from hmtop.model.inputs import TaskInputs
from hmtop.model.key import Key, complaint
from hmtop.text import MIB

HEAP, CONTAINER = "-Xmx", "container"
"""Inputs that are no settings, but that one key sets."""


class EditableSettings(NamedTuple):
    engine: Engine
    favourites: dict[str, Key]

    @property
    def example(self) -> str:
        return next(iter(self.favourites), "KEY")

    def key_of(self, name: str) -> str:
        return (
            self.favourites[name].name if name in self.favourites else self.engine.keys.newest.get(name, name)
        )

    def editable(self, name: str) -> bool:
        return name in self.engine.keys or name in self.favourites

    def rank(self, name: str) -> tuple[int, bool]:
        """What people most want to try comes first, and what cannot be edited last."""
        return [*self.favourites, name].index(name), not self.editable(name)

    def setting(self, name: str, text: str, task: TaskInputs) -> dict[str, str]:
        """Raises HmtopError for what the engine would not take."""
        if name in (HEAP, CONTAINER):
            key = self.engine.keys.get(self.key_of(name))
            if task.role == "local" and (key is None or key.type != "size" or name == CONTAINER):
                raise HmtopError(name, "a local job runs in the client's JVM", "No setting changes that")
            nbytes = amount(f"{text}m" if text.isdecimal() else text)
            if not nbytes or not 2 * MIB <= nbytes < 2**50:
                raise HmtopError(name, f"{text[:40]!r} is not a size", "Write it like 512m or 2g")
            if key and key.type == "size":
                text = f"{nbytes // MIB}m"
            else:
                text = with_heap(" ".join(task.flags), nbytes) if name == HEAP else str(nbytes // MIB)
        elif not text:
            raise HmtopError(name[:80], "no value was typed", "Type one, or press Esc")
        key = self.engine.keys.get(self.key_of(name))
        if key is None:
            meant = self.engine.keys.nearest(name, 0.6) or self.example
            raise HmtopError(name[:80], "not a setting that the model reads", f"Try {meant}")
        if cause := complaint(key, text):
            raise HmtopError(key.name, cause, "The job would be refused")
        return {key.name: " ".join(heap_flags(text.split())) if key.type == "opts" else text}
