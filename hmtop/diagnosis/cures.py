"""Cures that change one setting, with a value only where the present one is known."""

import math
import shlex
from dataclasses import dataclass
from typing import ClassVar

from msgspec.structs import replace

from hmtop.diagnosis import catalogue
from hmtop.diagnosis.evidence import Cure, Evidence, amount_of
from hmtop.diagnosis.sizer import HEAP_SHARE, NEXT_RUN
from hmtop.jvm.arithmetic import round_down
from hmtop.model.diagnosis import Change, Direction
from hmtop.model.key import Key, spell
from hmtop.text import MIB

_TEMPLATES = {
    "site": "{key}={value}",
    "shell": "export {key}={quoted}",
    "system": "{key} {value}",
    "java": "{key}{value}",
}


def change(
    seen: Evidence,
    key: Key,
    direction: Direction,
    value: str | None,
    was: str | None,
    reason: str,
    sure: bool,
) -> Change:
    """Unless it is `sure`, the value rests on a default, which may be far from what the user has."""
    name = f"spark.hadoop.{key.name}" if key.scope == "hadoop" and seen.engine == "spark" else key.name
    known = key.old[0] if key.old and seen.jvm.legacy else name
    if key.old and known == name and key.old[0] not in name and seen.holds(key.old[0]):
        reason += f" Older releases call it {key.old[0]}."
    typed = _TEMPLATES.get(key.scope, seen.template).format(
        key=known, value=value, quoted=shlex.quote(value or ""), pair=shlex.quote(f"{known}={value}")
    )
    name, scope = known if seen.inputs else name, "job" if key.scope == "hadoop" else key.scope
    if sure and value is not None:
        return Change(name, direction, value, was, reason, typed, scope=scope)
    return Change(name, direction, None, was, reason, supposed=value, scope=scope)


def either(*cures: Cure) -> Cure:
    """Each that applies is a step of its own, unless it only repeats earlier ones."""

    def steps(seen: Evidence) -> list[Change]:
        changes: list[Change] = []
        for cure in cures:
            done, keys = changes[-1].step if changes else 0, {each.key for each in changes}
            fresh = [each for each in cure(seen) if each.key not in keys]
            order = sorted({each.step for each in fresh})
            changes += (replace(each, step=done + 1 + order.index(each.step)) for each in fresh)
        return changes

    return steps


def together(*cures: Cure) -> Cure:
    return lambda seen: [each for cure in cures for each in cure(seen) if each.step == 1]


def less_work(seen: Evidence) -> list[Change]:
    return either(*(seen.jvm.relief if seen.failure in ("heap", None) else seen.jvm.native))(seen)


@dataclass(frozen=True)
class Set:
    """It applies only under an engine that reads its key."""

    key: Key
    reason: str
    value: str | None = None
    """Where it does not depend on the present one."""
    factor: float = 2
    only: tuple[str, ...] = ()
    """The engines or kinds of JVM that it is for."""
    when: str = ""
    """A pattern that the text, the stack or the settings must hold."""
    direction: ClassVar[Direction] = "set"

    def __call__(self, seen: Evidence) -> list[Change]:
        key, settings = self.key, seen.settings
        owners = [table.engine for table in catalogue.tables() if key.name.startswith(table.prefixes)]
        foreign = key.scope == "job" and owners and seen.engine not in owners
        if foreign or not (seen.is_one_of(self.only) and seen.holds(self.when)):
            return []
        keys = [key]
        if key.overridden_by and any(settings.stated(key.overridden_by)):
            keys = [key.overridden_by, *keys[: self.value is not None]]
        return [each for key in keys if (each := self._change(seen, key))]

    def _change(self, seen: Evidence, key: Key) -> Change | None:
        """None where it is already so, or as low or as high as it goes."""
        was = seen.settings.value(key)
        if (value := self.value) is None:
            present = seen.settings.amount(key, least=self.direction == "lower")
            start = present or amount_of(key, key.default)
            value, was = (
                spell(key, self.target(seen, start)) if start else None,
                (present and spell(key, present)) or None,
            )
        sure = bool(self.value or was)
        if value and value == (was or "").lower():
            return None
        return change(seen, key, self.direction, value, was, self.reason, sure)

    def target(self, seen: Evidence, present: float) -> float:
        return present


@dataclass(frozen=True)
class Raise(Set):
    least: float = 0
    to_need: bool = False
    """It must also pass the need that the message states."""
    direction = "raise"

    def target(self, seen: Evidence, present: float) -> float:
        need = NEXT_RUN * (seen.need or 0) * self.to_need
        return max(min(max(present * self.factor, need, self.least), _highest(self.key)), present)


@dataclass(frozen=True)
class Lower(Set):
    heap_share: float = 0
    """The most of the heap that it should then take."""
    direction = "lower"

    def target(self, seen: Evidence, present: float) -> float:
        share = self.heap_share * (seen.heap or HEAP_SHARE * (seen.container or 0))
        fitting = max(round_down(int(share), MIB), MIB) if share else math.inf
        return min(present / self.factor, fitting, _highest(self.key))


def back_to_default(key: Key, reason: str, when: str = "") -> Cure:
    """For a setting that the job has raised."""
    lower, default = Lower(key, reason, key.default, when=when), amount_of(key, key.default) or 0
    return lambda seen: lower(seen) if (seen.settings.amount(key) or 0) > default else []


def _highest(key: Key) -> float:
    return key.high * (key.unit or 1) if key.high else math.inf
