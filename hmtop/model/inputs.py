"""What a prediction for one task attempt is made from."""

from msgspec import Struct

from hmtop.events.jvm import Geometry, Role


class TaskInputs(Struct, frozen=True):
    """An engine adds what its log has said."""

    kind: str
    job_name: str = ""
    settings: dict[str, str] = {}
    hadoop: str = ""
    java: str = ""
    heap: Geometry = Geometry()
    flags: tuple[str, ...] = ()
    container: int | None = None
    host_memory: int | None = None
    cpus: int | None = None
    counters: dict[str, int] = {}
    progress: float | None = None
    role: Role = "task"
    """A `master` or `local` JVM holds more than the task."""
