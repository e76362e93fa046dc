"""Reading settings in order of authority, and remembering where each came from."""

from collections.abc import Mapping

from hmtop.model import keys
from hmtop.model.keys import Key
from hmtop.model.prediction import Input, Origin

DEFAULT_HADOOP = 3


class Settings:
    """The user's overrides, then what the task logged, then its job.xml, then Hadoop's default.

    A value that Hadoop would refuse is passed over: `hmtop.model.validity` is what reports it.
    """

    def __init__(
        self, overrides: Mapping[str, str], job: Mapping[str, str], logged: Mapping[str, str] | None = None
    ) -> None:
        self.overrides = overrides
        self._layers: tuple[tuple[Origin, Mapping[str, str]], ...] = (
            ("override", overrides),
            ("log", logged or {}),
            ("job.xml", job),
        )
        # Hadoop writes this key into every job.xml, and site files hardly ever set it.
        self._whole = keys.COPIES.name in job or keys.COPIES.name in overrides
        self._inputs: dict[str, Input] = {}

    @property
    def inputs(self) -> tuple[Input, ...]:
        """Everything read or noted so far."""
        return tuple(self._inputs.values())

    def note(self, name: str, value: object, origin: Origin) -> None:
        self._inputs[name] = Input(name, str(value), origin)

    def stated(self, key: Key) -> str | None:
        """The value as written, usable or not. Looking leaves no note."""
        return next((values[key.name] for _, values in self._layers if key.name in values), None)

    def overridden(self, *candidates: Key) -> bool:
        return any(key.name in self.overrides for key in candidates)

    def text(self, key: Key) -> str | None:
        for origin, values in self._layers:
            value = values.get(key.name)
            if value is not None and _usable(key, value):
                self.note(key.name, value, origin)
                return value
        if key.default is not None:
            # The nodes' own settings may differ from what a job.xml says of them, or omits.
            unset = self._whole and self.stated(key) is None and not key.name.startswith("yarn.")
            self.note(key.name, key.default, "default" if unset else "assumed")
        return key.default

    def number(self, key: Key) -> float:
        """0 where there is neither a value nor a default."""
        return keys.number(key, self.text(key) or "") or 0

    def integer(self, key: Key) -> int:
        return int(self.number(key))

    def switch(self, key: Key) -> bool:
        return bool(self.number(key))


def _usable(key: Key, text: str) -> bool:
    if key.type in ("opts", "name"):
        return True
    value = keys.number(key, text)
    return value is not None and keys.in_range(key, value)


def hadoop_version(settings: Settings, stated: int | None, observed: str) -> int:
    origin: Origin
    if stated:
        version, origin = stated, "override"
    elif observed[:1] in ("1", "2", "3"):
        # A JVM's jars give the release. Files and histories only give away the major version.
        version, origin = int(observed[0]), "jvm" if observed[1:] else "derived"
    elif observed.startswith("0."):
        version, origin = (2 if observed.startswith("0.23") else 1), "jvm"
    elif settings.stated(keys.HEAP_RATIO):
        version, origin = 3, "derived"
    else:
        version, origin = DEFAULT_HADOOP, "assumed"
    settings.note("Hadoop", version, origin)
    return version
