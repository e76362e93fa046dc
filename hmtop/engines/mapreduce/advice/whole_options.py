"""Puts back the user's other flags, which the model does not keep, into a changed java.opts."""

from collections.abc import Mapping

from msgspec.structs import replace

from hmtop.engines.mapreduce import keys
from hmtop.jvm.flags import geometry_of
from hmtop.jvm.options import with_heap
from hmtop.model.change import Advice, Change
from hmtop.redaction import REDACTED

_UNSEEN = (
    "A recording keeps only the heap and collector flags of java.opts. Add back any others, or pass --conf."
)
_CONCEALED = f"{REDACTED} stands for a value that may be a secret. Put yours back."


def with_other_flags(advice: Advice, options: Mapping[str, str], recorded: bool) -> Advice:
    """`options` are the job's, under their newest names."""
    changes, notes = [], list(advice.notes)
    for change in advice.changes:
        name = _options_key(change)
        fallback = None if name == keys.MASTER_OPTS.name else options.get(keys.CHILD_OPTS.name)
        whole, xmx = options.get(name, fallback), geometry_of(change.value.split()).xmx
        if name and xmx and whole is not None:
            change = replace(change, value=with_heap(whole, xmx), was=options.get(name, change.was))
            notes += [_CONCEALED] if REDACTED in change.value else []
        elif name and recorded:
            notes.append(_UNSEEN)
        changes.append(change)
    return replace(advice, changes=tuple(changes), notes=tuple(dict.fromkeys(notes)))


def _options_key(change: Change) -> str:
    known = (key for key in (*keys.OPTS.values(), keys.MASTER_OPTS) if change.key in (key.name, *key.old))
    return next((key.name for key in known), "")
