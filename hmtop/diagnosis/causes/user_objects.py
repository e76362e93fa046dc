from hmtop.diagnosis.cures import less_work
from hmtop.diagnosis.evidence import Evidence
from hmtop.diagnosis.resizing import MORE_HEAP
from hmtop.diagnosis.rule import Rule
from hmtop.diagnosis.shape import shape_of
from hmtop.model.culprit import FIND_THE_HOLDER
from hmtop.model.readings import Readings
from hmtop.text import size


class UserObjects(Rule):
    """The job's own objects fill the heap, in no pattern that says more.

    Evidence: A stack in its code, or more live memory than the model explains.
    Cures: Raise the heap, and find what holds it with `hmtop heap`.
    """

    summary, cures, general, rank = (
        "The heap ran out in the job's own code.",
        (MORE_HEAP, less_work),
        True,
        90,
    )
    recordable = True
    advice = f"If the code keeps what it reads, a larger heap only buys time. {FIND_THE_HOLDER}"

    def from_readings(self, seen: Evidence, readings: Readings) -> str:
        shape, plan = shape_of(readings), readings.plan
        if shape.kind == "as-predicted" and plan.standard:
            largest = max(plan.standard.objects.items(), key=lambda part: part[1])[0].replace("_", " ")
            return (
                f"It held {size(readings.most_held)}, no more than predicted, which is too much for the"
                f" {size(plan.max_heap)} heap. The largest part that it may hold: {largest}."
            )
        if shape.kind == "unseen":
            return "User code filled the heap faster than it was sampled."
        if shape.kind == "steps":
            return f"{shape.amount} came in a few large steps."
        return f"{shape.amount}, not yet watched long enough to say if it grows."
