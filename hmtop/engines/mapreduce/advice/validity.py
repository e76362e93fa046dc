"""Settings that Hadoop or the JVM would refuse or ignore."""

import re
from collections.abc import Iterable, Iterator, Mapping

from hmtop.engines.mapreduce import keys
from hmtop.engines.mapreduce.formulas.context import Context
from hmtop.jvm.flags import COLLECTOR_FLAGS, amount, geometry_of
from hmtop.model.finding import Finding
from hmtop.model.key import complaint, number, readable
from hmtop.text import MIB, size

MAX_CHECKED_NAMES = 20_000

_ONLY_IN_1 = (keys.RECORD_PERCENT, keys.MERGE_SEGMENTS)
_FORGIVEN = (keys.HEAP_RATIO,)
"""Out of range, these give way to their default instead of failing the task."""
# Only names that plainly concern memory are worth a guess. Hadoop has many real keys a letter or two apart.
_MEMORY_WORDS = re.compile(r"sort|spill|opts|memory|buffer|merge|heap")
_GUESSABLE = [
    name for name in keys.KEYS.newest if _MEMORY_WORDS.search(name) and name.startswith(("mapred", "io."))
]


def value_findings(settings: Mapping[str, str], hadoop: int) -> Iterator[Finding]:
    for name, text in keys.KEYS.allowed(settings).items():
        key = keys.KEYS[name]
        shown = keys.name_in(key, hadoop)
        if hadoop > 1 and key in _ONLY_IN_1:
            if number(key, text) != number(key, key.default or ""):
                yield Finding("no-effect", "info", f"{shown} has no effect from Hadoop 2 on.")
        elif "${" in text:
            message = f"{shown} uses a variable that is not defined here, so its default is assumed."
            yield Finding("unresolved-variable", "warning", message)
        elif text and (cause := complaint(key, text)):
            if key.type == "bool" or (key in _FORGIVEN and readable(key, text)):
                yield Finding("bad-value", "warning", f"{shown}: {cause}. Hadoop uses its default instead.")
            else:
                code = "sort-buffer-refused" if key is keys.SORT_MB else "bad-value"
                message = f"{shown}: {cause}. Hadoop refuses it, and the figures here use the default."
                yield Finding(code, "error", message)


def nearest_key(name: str, likeness: float) -> str | None:
    """The memory setting that an unknown name was probably meant to be."""
    if name in keys.KEYS.newest or len(name) > 100:
        return None
    import difflib  # slow to import, and most commands never get here

    plain = re.sub(r"[-_\s]", ".", name.lower())
    return next(iter(difflib.get_close_matches(plain, _GUESSABLE, 1, likeness)), None)


def name_findings(in_files: Iterable[str], defined: Iterable[str], hadoop: int) -> Iterator[Finding]:
    """Files hold a thousand keys that are none of hmtop's business, so only a very near miss counts there."""
    for name in list(dict.fromkeys(in_files))[:MAX_CHECKED_NAMES]:
        if name.lower().startswith(("map", "io.")) and (meant := nearest_key(name, 0.94)):
            yield _mistyped(name, meant)
    for name in defined:
        if meant := nearest_key(name, 0.8):
            yield _mistyped(name, meant)
        elif name not in keys.KEYS.newest:
            yield Finding("unknown-key", "info", f"{name[:100]} is not a setting that the model reads.")
        elif hadoop == 1 and (known := keys.name_in(keys.KEYS[keys.KEYS.newest[name]], 1)) != name:
            yield Finding("unknown-key", "warning", f"Hadoop 1 does not know {name}. Write {known}.")


def _mistyped(name: str, meant: str) -> Finding:
    return Finding(
        "unknown-key", "warning", f"{name} is no Hadoop setting, and is ignored. Did you mean {meant}?"
    )


def flag_findings(context: Context) -> Iterator[Finding]:
    def refused(cause: str) -> Finding:
        return Finding("jvm-refuses", "error", f"The {context.task.kind} JVM will not start: {cause}.")

    for flag in context.flags:
        if flag[:4] in ("-Xmx", "-Xms", "-Xmn") and amount(flag[4:]) is None:
            yield refused(f"{flag} is not a whole number followed by k, m or g")
    stated = geometry_of(context.flags)
    if stated.xmx and stated.xmx < 2 * MIB:
        yield refused(f"-Xmx is {stated.xmx} bytes. Add the unit, as in -Xmx{stated.xmx}m")
    elif stated.xmx and stated.xms and stated.xms > stated.xmx:
        yield refused(f"-Xms ({size(stated.xms)}) is above -Xmx ({size(stated.xmx)})")
    switches = {flag[5:]: flag[4] == "+" for flag in context.flags if flag[5:] in COLLECTOR_FLAGS}
    if len(chosen := {COLLECTOR_FLAGS[name] for name, on in switches.items() if on}) > 1:
        yield refused(f"it is given several collectors ({', '.join(sorted(chosen))})")
