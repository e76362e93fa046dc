"""Reading settings in order of authority, and remembering where each came from."""

from collections.abc import Mapping

from hmtop.model.key import Key, complaint, number
from hmtop.model.prediction import Input, Origin


class Settings:
    """The user's overrides, then what the task logged, then its job.xml, then the default.

    A value that the engine would refuse is passed over: the engine reports it as a finding.
    """

    ALWAYS_WRITTEN: tuple[str, ...] = ()
    """Keys that give away a job's whole configuration, in which a missing key has its default."""

    def __init__(
        self, overrides: Mapping[str, str], job: Mapping[str, str], logged: Mapping[str, str] | None = None
    ) -> None:
        self.overrides = overrides
        self._layers: tuple[tuple[Origin, Mapping[str, str]], ...] = (
            ("override", overrides),
            ("log", logged or {}),
            ("job.xml", job),
        )
        self.whole = any(name in job or name in overrides for name in self.ALWAYS_WRITTEN)
        self._inputs: dict[str, Input] = {}

    @property
    def inputs(self) -> tuple[Input, ...]:
        """Everything read or noted so far."""
        return tuple(self._inputs.values())

    @property
    def values(self) -> dict[str, str]:
        return {name: value for _, values in reversed(self._layers) for name, value in values.items()}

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
            if value is not None and value not in key.words and not complaint(key, value):
                self.note(key.name, value, origin)
                return value
        if key.default is not None:
            # The nodes' own settings may differ from what a job.xml says of them, or omits.
            unset = self.whole and self.stated(key) is None and not key.name.startswith("yarn.")
            self.note(key.name, key.default, "default" if unset else "assumed")
        return key.default

    def number(self, key: Key) -> float:
        """0 where there is neither a value nor a default."""
        return number(key, self.text(key) or "") or 0

    def integer(self, key: Key) -> int:
        return int(self.number(key))

    def size(self, key: Key) -> int | None:
        """In bytes. None where there is neither a usable value nor a default."""
        return None if self.text(key) is None else self.integer(key) * key.unit

    def switch(self, key: Key) -> bool:
        return bool(self.number(key))
