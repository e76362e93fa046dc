from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Message, Rule


class BadFlags(Rule):
    """The JVM refused to start, because its heap flags conflict or cannot be read.

    Evidence: `Too small maximum heap` or `Invalid maximum heap size`.
    Cures: Give a size with a unit, no smaller than `-Xms`.
    """

    summary = "The JVM refused to start: its maximum heap is too small, or is less than -Xms."
    cures, advice = (MORE_HEAP,), "A size with no unit is in bytes."
    cues = "Too small initial|Too small maximum|Invalid maximum heap"
    messages = (
        Message(
            r"Initial heap size (?:set to a )?larger (?:value )?than|Incompatible minimum and maximum heap"
            r"|Too small (?:initial|maximum) heap",
            "limit",
        ),
        Message(
            r"Invalid (?:maximum|initial) heap size",
            *("limit", "The JVM refused to start: it cannot read the size of its heap.", ()),
            "Write a whole number and one letter, as in -Xmx1536m. A 32-bit JVM takes less than 4g.",
        ),
    )
