from hmtop.diagnosis.cures import less_work
from hmtop.diagnosis.resizing import more_room
from hmtop.diagnosis.rule import Message, Rule

REFUSED = (
    r"MemoryError(?<![a-z]MemoryError)\b|ArrayMemoryError|ArrowMemoryError|std::bad_alloc"
    r"|cannot allocate vector of size|Errno 12\] Cannot allocate memory"
)


class ChildProcess(Rule):
    """A script beside the JVM, such as Python or R, was refused memory.

    Evidence: `MemoryError` or `std::bad_alloc`.
    Cures: Enlarge the container and not the heap, or make the script hold less.
    """

    summary = (
        "A process beside the JVM, such as Python or R, was refused memory. A larger heap will not help."
    )
    cures, advice = (more_room, less_work), "Make the script hold less at once."
    messages, cues = (Message(REFUSED, "physical"),), "MemoryError: Unable|'std::bad_alloc"
