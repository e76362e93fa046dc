"""The OutOfMemoryError of a watched task, read by the same tables as a pasted one."""

from functools import lru_cache

from msgspec.structs import replace

from hmtop.diagnosis.explanation import Explanation, explain_thrown
from hmtop.engines import registry
from hmtop.jvm.errors import NAME
from hmtop.model.views import Diagnosis


@lru_cache(256)  # a view of the task is made for every frame of the screen
def explain_death(engine: str, kind: str, message: str, frames: tuple[str, ...]) -> Explanation:
    text = "\n\tat ".join([f"{NAME}: {message}" if message else NAME, *frames])
    return explain_thrown(text, engine, kind)


def as_diagnosis(explanation: Explanation) -> Diagnosis:
    firsts = {change.step: change for change in reversed(explanation.changes) if change.step <= 2}
    changes = ", or ".join(
        f"set {change.key}={change.value}"
        if change.direction == "set" and change.value
        else f"{change.direction} {change.key}"
        for _, change in sorted(firsts.items())
    )
    steps = (
        [f"{changes[0].upper()}{changes[1:]}; `hmtop explain` on its log gives values."] if changes else []
    )
    return Diagnosis(explanation.cause, explanation.summary, " ".join([*steps, *explanation.advice[:1]]))


@lru_cache(256)
def stopped_by(engine: str, kind: str, guard: str) -> Diagnosis | None:
    """None for words that another release knew as a guard's."""
    if not registry.guard_in(guard):
        return None
    return replace(as_diagnosis(explain_thrown(guard, engine, kind)), failure="limit")
