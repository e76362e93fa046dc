"""Who holds a heap's objects. Only names from code are here, never the contents of an object."""

from typing import Literal

from msgspec import Struct

from hmtop.events.base import Amount, JvmRecord, Seconds, Share

HolderKind = Literal["field", "static", "thread-local", "local", "shared", "root"]
"""`shared` is what two fields hold between them. `root` is held by the JVM, or by something unknown."""


class Member(Struct, frozen=True, array_like=True):
    """A field or a class within a holder. Each follows the member that it is part of."""

    depth: Amount
    name: str
    objects: Amount
    size: Amount


class Holder(Struct, frozen=True, omit_defaults=True):
    field: str
    kind: str
    share: Share
    """Of what is strongly reachable in a dump, or of the samples."""
    path: tuple[str, ...] = ()
    """From a root to this field."""
    retained: Amount | None = None
    instances: Amount = 1
    """How many objects have this field."""
    type: str = ""
    """Of the object that it refers to."""
    element: str = ""
    """What that is a collection of: a class, or `entry` for a map."""
    elements: Amount | None = None
    role: str = ""
    """What an engine uses it for."""
    part: str = ""
    """The part of the model that it counts towards."""
    allocated_at: str | None = None
    stack: tuple[str, ...] = ()
    """Of that allocation, innermost first."""
    members: tuple[Member, ...] = ()


class HolderSurvey(JvmRecord, frozen=True, tag="holders"):
    holders: tuple[Holder, ...] = ()
    """Largest first. No object is counted in two of them."""
    total: Amount | None = None
    """From a dump: all that is strongly reachable."""
    samples: Amount | None = None
    """From Flight Recorder: how many samples were still held. An array counts once more for each MiB."""
    sampled_for: Seconds | None = None
    pause: Seconds | None = None
    """The task's pause did not exceed this."""
    forced: bool = False
    """No collection came while sampling, so a full one was run."""
