"""Turning what the user types into changed settings."""

from hmtop.errors import HmtopError
from hmtop.model import keys, validity
from hmtop.model.flags import amount, heap_flags, resized
from hmtop.model.inputs import TaskInputs
from hmtop.text import MIB

HEAP, CONTAINER = "-Xmx", "container"
"""Inputs that are no Hadoop keys, but that one key sets."""
_FAVOURITES = (keys.SORT_MB.name, keys.SHUFFLE_PERCENT.name, keys.REDUCE_PERCENT.name, HEAP, CONTAINER)


def editable(name: str) -> bool:
    return name in keys.KEYS or name in (HEAP, CONTAINER)


def rank(name: str) -> tuple[int, bool]:
    """What people most want to try comes first, and what cannot be edited last."""
    return _FAVOURITES.index(name) if name in _FAVOURITES else len(_FAVOURITES), not editable(name)


def key_of(name: str, task: TaskInputs) -> str:
    if name == HEAP:
        return (keys.MASTER_OPTS if task.role == "master" else keys.OPTS[task.kind]).name
    if name == CONTAINER:
        return (keys.MASTER_MB if task.role == "master" else keys.MEMORY_MB[task.kind]).name
    return keys.NEWEST.get(name, name)


def setting(name: str, text: str, task: TaskInputs) -> dict[str, str]:
    """Raises HmtopError for what Hadoop would not take."""
    if name in (HEAP, CONTAINER):
        if task.role == "local":
            raise HmtopError(name, "a local job runs in the client's JVM", "No Hadoop setting changes that")
        nbytes = amount(f"{text}m" if text.isdecimal() else text)
        if not nbytes or not 2 * MIB <= nbytes < 2**50:
            raise HmtopError(name, f"{text[:40]!r} is not a size", "Write it like 512m or 2g")
        text = " ".join(resized(task.flags, nbytes)) if name == HEAP else str(nbytes // MIB)
    elif not text:
        raise HmtopError(name[:80], "no value was typed", "Type one, or press Esc")
    key = keys.KEYS.get(key_of(name, task))
    if key is None:
        meant = validity.nearest_key(name, 0.6)
        raise HmtopError(name[:80], "not a setting that the model reads", f"Try {meant or keys.SORT_MB.name}")
    if cause := validity.complaint(key, text):
        raise HmtopError(key.name, cause, "Hadoop would refuse it")
    return {key.name: " ".join(heap_flags(text.split())) if key.type == "opts" else text}
