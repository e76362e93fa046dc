from hmtop.diagnosis.cures import either, less_work
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Rule
from hmtop.diagnosis.shape import BRIEF, shape_of
from hmtop.model.culprit import FIND_THE_HOLDER
from hmtop.model.diagnosis import Change
from hmtop.model.readings import Readings
from hmtop.text import duration, size


def _buy_time(seen: Evidence) -> list[Change]:
    """A map or a reducer lives for one input, so only its progress tells what heap would be enough."""
    shape = seen.readings and seen.engine == "mapreduce" and shape_of(seen.readings)
    leaks = shape and shape.kind == "rising" and shape.seconds >= BRIEF
    return [] if leaks and not seen.at_end.live else either(MORE_HEAP, less_work)(seen)


class Accumulation(Rule):
    """Objects pile up as records are processed: a leak, or a table with no bound.

    Evidence: What collections leave keeps rising.
    Cures: Emit or drop results as you go. More heap only buys time.
    """

    summary, general, in_code, rank = "Objects built up as records were processed.", True, True, 80
    cures = (_buy_time,)
    advice = (
        f"More heap only buys time. Only a change of code cures it: emit or drop results as you go."
        f" {FIND_THE_HOLDER}"
    )

    def from_readings(self, seen: Evidence, readings: Readings) -> str | None:
        shape, expected, held = shape_of(readings), readings.plan.standard, readings.most_held
        if shape.kind == "as-predicted" and expected and expected.allowance and seen.engine != "spark":
            filled = held - (expected.resident - expected.allowance)
            sentence = (
                f"{size(filled)} built up in the query's operators: no more than predicted, but too much for"
                f" the heap."
            )
            return sentence if 4 * filled > held else None
        if shape.kind == "rising" and "ombine" not in readings.frames:
            return f"{shape.amount} built up over {duration(shape.seconds)} as records were processed."
        return None
