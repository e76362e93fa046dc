"""Settings that an engine would refuse or ignore, whichever engine it is."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from hmtop.diagnosis.cures import Set
from hmtop.diagnosis.evidence import Cure
from hmtop.model.finding import Finding, Severity
from hmtop.model.key import Key, Keys, complaint, spell
from hmtop.sizes import parse_size
from hmtop.text import MIB

_MAX_NAMES = 20_000


class Risk(NamedTuple):
    """A finding about settings, and its cure if it has one."""

    code: str
    severity: Severity
    message: str
    cure: Cure | None = None
    jvm: str = ""
    """The kind that the cure is for, unless it is the engine's usual one."""

    @property
    def finding(self) -> Finding:
        return Finding(self.code, self.severity, self.message)


def doubts(
    keys: Keys, values: Mapping[str, str], typed: Collection[str] = (), in_files: Iterable[str] = ()
) -> list[Risk]:
    """Files hold a thousand keys that are none of hmtop's business, so only a very near miss counts there."""
    hadoops = [name for name in typed if name.startswith(("map", "io."))]
    others = [name for name in dict.fromkeys([*typed, *in_files]) if name not in hadoops][:_MAX_NAMES]
    return [
        *_refused(keys, keys.allowed(values)),
        *_mistyped(keys, hadoops, 0.8),
        *_mistyped(keys, others, 0.94),
    ]


def _refused(keys: Keys, values: Mapping[str, str]) -> Iterator[Risk]:
    for name, text in values.items():
        code = "invalid-value" if name.startswith("spark.") else "bad-value"
        if (key := keys.get(name)) and "${" in text:
            message = f"{name} uses a variable that is not defined here, so its default is assumed."
            yield Risk("unresolved-variable", "warning", message)
        elif key and text and (cause := complaint(key, text)):
            if key.type == "bool" and not name.startswith("spark."):
                yield Risk(code, "warning", f"{name}: {cause}. Its default is used instead.")
            else:
                message = f"{name}: {cause}. It is refused, and the figures here use the default."
                mended = _mended(key, text)
                yield Risk(code, "error", message, Set(key, "It takes this.", mended) if mended else None)


def _mended(key: Key, text: str) -> str | None:
    """What was meant. The default is no stand-in for a size, which it may be far below."""
    if not key.unit:
        return key.default
    amount = parse_size(text, key.unit)
    return spell(key, max(min(amount, (key.high or amount) * key.unit), MIB)) if amount else None


def _mistyped(keys: Keys, names: Iterable[str], likeness: float) -> Iterator[Risk]:
    """An engine ignores a name that it does not know, in silence."""
    starts = tuple({name[:3] for name in keys.newest} - {"yar", "pig", "orc", "par", "fs."})
    for name in names:
        if name.lower().startswith(starts) and (meant := keys.nearest(name, likeness)):
            yield Risk(
                "unknown-key", "warning", f"{name} is no setting, and is ignored. Did you mean {meant}?"
            )
