"""Whether a death has been answered by the settings of the latest run."""

from typing import NamedTuple

from hmtop.diagnosis import sizer
from hmtop.diagnosis.cures import change
from hmtop.diagnosis.evidence import Evidence, amount_of
from hmtop.diagnosis.resizing import present_sizes
from hmtop.diagnosis.sizer import Sizes
from hmtop.engines import registry
from hmtop.model.diagnosis import Change, Diagnosis
from hmtop.model.key import Key
from hmtop.model.runs import Demand, Run


class Death(NamedTuple):
    """Or a run's danger of one."""

    run: Run
    diagnosis: Diagnosis
    sizes: Sizes
    """Zero where they are unknown."""

    @property
    def shortage(self) -> str:
        return self.diagnosis.failure or "heap"

    def outgrown_in(self, demand: Demand) -> bool:
        """Whether a later run was measured to need more than this one had."""
        if self.shortage == "heap":
            return sizer.HEADROOM * demand.live > self.sizes.heap > 0
        return demand.outside > self.sizes.overhead > 0

    def answered_by(self, seen: Evidence) -> bool:
        """By a larger size of what ran out, or by a cure at a size that is no smaller."""
        now, then, failure = present_sizes(seen), self.sizes, self.shortage
        if failure == "heap" and now.heap > then.heap > 0:
            return True
        if failure not in ("heap", "limit") and now.container > then.container > 0:
            return True
        cures = [each for each in self.diagnosis.changes if in_effect(seen, each)]
        resized = seen.jvm.heap and any(each.key == seen.jvm.heap.name for each in self.diagnosis.first)
        return bool(cures) and not (resized and now.heap < then.heap)


def key_of(seen: Evidence, name: str) -> Key | None:
    keys = registry.named(seen.engine).keys
    return keys.get(keys.newest.get(name.removeprefix("spark.hadoop."), ""))


def amount_in(seen: Evidence, each: Change, text: str | None) -> float:
    key = key_of(seen, each.key)
    return (key and amount_of(key, text)) or 0


def in_effect(seen: Evidence, cure: Change) -> Change | None:
    """The cure with the value that its setting has now, if that has moved its way."""
    if not (key := key_of(seen, cure.key)) or not (kept := standing(seen, key)):
        return None
    if cure.direction == "set" or cure.was is None:
        return kept if cure.value in (None, kept.value) and kept.value != cure.was else None
    now, was = amount_in(seen, cure, kept.value), amount_in(seen, cure, cure.was)
    return kept if (now > was if cure.direction == "raise" else now < was) else None


def standing(seen: Evidence, key: Key) -> Change | None:
    """A setting as the latest run stated it. The submit line may lack it, if it came from this advice."""
    if (value := next(seen.settings.stated(key), None)) and key.type == "opts":
        value = seen.whole_options(key)
    if not value or (key.unit and key.type != "size" and value == "-1") or key.scope not in ("job", "hadoop"):
        return None
    return change(seen, key, "set", value, value, "As in its latest run.", True)
