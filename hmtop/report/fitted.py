"""What `hmtop fit` prints."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from hmtop.engines.engine import Wording
from hmtop.model.profile import Profile, Terms
from hmtop.text import count, printable, size, wrap


def describe_fit(
    path: Path,
    profile: Profile,
    tasks: int,
    remarks: Mapping[str, str],
    wording: Wording,
    labels: Mapping[str, str],
) -> Iterator[str]:
    """`labels` are for the methods that users know by another name."""
    yield printable(f"{path}: for jobs named {profile.job_name}, from {count(tasks, wording.row)}")
    for method, terms in profile.methods.items():
        yield wrap(labels.get(method, method), _summary(terms, wording))
        yield from (wrap("", note) for note in (remarks.get(method), *terms.fit.notes) if note)


def _summary(terms: Terms, wording: Wording) -> str:
    held = [size(terms.robj_fixed)] * bool(terms.robj_fixed)
    held += [f"{terms.robj_per_input_record:,.1f} B an input record"] * bool(terms.robj_per_input_record)
    text = f"{wording.user_objects} {' + '.join(held) or 'none'}"
    if terms.fit.robj_error is not None:
        text += f" (within {size(terms.fit.robj_error)})"
    if terms.tobj_per_input_record is None:
        return text
    text += f"; tObj {terms.tobj_per_input_record:,.1f} B an input record"
    if terms.tobj_per_output_record:
        text += f" + {terms.tobj_per_output_record:,.1f} B an output record"
    return text if terms.fit.tobj_error is None else f"{text} (within {terms.fit.tobj_error:.0%})"
