"""What the user says of a job."""

from typing import Literal

from msgspec import Struct

from hmtop.model.profile import Profile
from hmtop.text import MIB


class Assumptions(Struct, frozen=True):
    """What the user says. It outranks what a task logs, which outranks its job.xml."""

    properties: dict[str, str] = {}
    """From --conf and -D, under the newest key names."""
    hadoop: int | None = None
    profiles: tuple[Profile, ...] = ()
    model: Literal["corrected", "paper"] = "corrected"
    tolerance: float = 0.10
    tolerance_floor: int = 16 * MIB
    given: dict[str, str] = {}
    """All that --conf and -D say, as written. It may hold secrets, and is never shown or stored."""
