"""What SIGKILL says of an executor's memory."""

from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.rule import EXIT
from hmtop.jvm.options import ON_ERROR

SIGKILL = (
    rf"{EXIT}(?:137|-9)(?!\d)|\bSIGKILL\b|\d Killed (?:\S{{0,200}}/)?(?:java|nohup)|exited with code 9\b"
)


def killed_from_outside(seen: Evidence) -> bool:
    """A full heap ends in SIGKILL only where the JVM's options ask for it, as EMR's do."""
    options = [seen.settings.options(key) for key in seen.jvm.options]
    unasked = all(each is not None and ON_ERROR not in each for each in options)
    return bool(seen.inputs and options) and unasked and seen.holds(SIGKILL)
