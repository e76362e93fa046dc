"""The changes so far, each under the name of the setting that really governs."""

from collections.abc import Callable

from msgspec.structs import replace

from hmtop.engines.tez import keys
from hmtop.engines.tez.advice.conflicts import outside_heap
from hmtop.engines.tez.advice.outlook import Outlook
from hmtop.engines.tez.launch import heap_fraction
from hmtop.jvm.arithmetic import round_up
from hmtop.jvm.flags import geometry_of
from hmtop.jvm.options import with_heap
from hmtop.model.change import Change
from hmtop.model.containers import MAXIMUM_MB, MINIMUM_MB, granted_mb
from hmtop.model.key import Key
from hmtop.text import MIB, size

_STEP_MB = 256
_LARGEST_MB = 32768
"""Where the scheduler's limit is unknown."""


class Prescription:
    def __init__(self, outlook: Outlook, typed: Callable[[str], str | None]) -> None:
        """`typed` gives a setting whole, where the user has given it."""
        self.outlook, self._typed = outlook, typed
        self.changes: dict[str, Change] = {}
        self.notes: list[str] = []
        self.needs_code_change = False

    def change(self, key: Key, value: object, reason: str, saves: int = 0, verified: bool = True) -> None:
        """Later decisions see it."""
        outlook, text = self.outlook, str(value)
        before = self.changes.get(key.name)
        was = before.was if before else outlook.around.settings.stated(outlook.key(key))
        self.changes[key.name] = Change(key.name, text, was, reason, saves, verified)
        properties = outlook.assumptions.properties | {key.name: text}
        self.outlook = Outlook.of(outlook.inputs, replace(outlook.assumptions, properties=properties))

    def container_for(self, xmx: int) -> int | None:
        """In MiB. None if YARN would not grant it."""
        settings = self.outlook.around.settings
        wanted = round_up(-(-max(xmx * 5 // 4, xmx + outside_heap(xmx)) // MIB), _STEP_MB)
        wanted = granted_mb(settings, wanted) if settings.stated(MINIMUM_MB) else wanted
        return (
            wanted
            if wanted <= (settings.integer(MAXIMUM_MB) if settings.stated(MAXIMUM_MB) else _LARGEST_MB)
            else None
        )

    def resize(self, xmx: int, reason: str, verified: bool = True, container_mb: int | None = None) -> bool:
        """The heap, and a container for it. Whether that can be had."""
        around = self.outlook.around
        wanted = container_mb or self.container_for(xmx)
        if not wanted:
            return False
        size_key, options_key = self.outlook.inputs.sizing
        launch, had = around.launch, around.container
        if xmx > around.heap.xmx and not container_mb:
            wanted = max(wanted, (had or 0) // MIB)
        follows = int(wanted * (heap_fraction(around.settings, wanted) or 0)) * MIB
        automatic = launch.derived and xmx <= follows and follows + outside_heap(follows) <= wanted * MIB
        if not (had == wanted * MIB and launch.size_key is size_key):
            self.change(size_key, wanted, reason, (had or wanted * MIB) - wanted * MIB, verified)
        now = self.outlook.around.launch
        if not (automatic and now.derived) and geometry_of(now.flags).xmx != xmx // MIB * MIB:
            self.set_heap(
                options_key,
                xmx,
                f"A heap of {size(xmx)}." if size_key.name in self.changes else reason,
                verified,
            )
        return True

    def set_heap(self, key: Key, xmx: int, reason: str, verified: bool) -> None:
        """A task's last -Xmx counts, and Hive's options come last."""
        around = self.outlook.around
        typed, stated = self._typed(key.name), around.settings.stated(self.outlook.key(key))
        default = "" if self.outlook.inputs.hive else "-XX:+UseParallelGC"
        options = with_heap(typed or (default if stated is None else stated), xmx)
        if key is keys.HIVE_OPTS and around.heap.xms > xmx and "-Xms" not in options:
            options += f" -Xms{xmx // MIB}m"
        self.change(key, options, reason, verified=verified)
        if stated is not None and not typed:
            self.notes.append(f"hmtop knows only the heap's flags. Keep any others of yours in {key.name}.")
