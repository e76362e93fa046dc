"""The sentence that a verdict carries."""

from hmtop.model.history_row import HistoryRow
from hmtop.model.holdings import Plan
from hmtop.model.views import VERDICTS
from hmtop.monitor.estimate.liveset import FORCED, FULL, MARKING, SURVIVED
from hmtop.text import forecast, size

_PROOFS = {
    SURVIVED: "outlived a young GC",
    MARKING: "live after a marking cycle",
    FULL: "live after a full GC",
    FORCED: "live after a forced GC",
}


def evidence(row: HistoryRow, plan: Plan, past: bool = False) -> str:
    """`past`: the task has ended, so there is nothing to forecast."""
    if row.live_high == 0:
        return "The JVM is starting, and its counters show nothing yet."
    if row.live_high < 0:
        return "No reading of the live set."
    return f"{_finding(row, plan)} {_headroom(row, plan, past)}".rstrip()


def live_range(low: float, high: float) -> str:
    return size(high) if size(low) == size(high) else f"{size(low)} to {size(high)}"


def _finding(row: HistoryRow, plan: Plan) -> str:
    low, high = row.live_low, row.live_high
    live = f"{live_range(low, high)} live" if low else f"At most {size(high)} live"
    if plan.standard is None or plan.line is None:
        return f"{live}. No model describes this JVM."
    resident = plan.standard.resident
    assumed = " (settings assumed)" if plan.prediction and plan.prediction.guessed else ""
    predicted = f"{size(resident)} predicted{assumed}"
    match VERDICTS[int(row.verdict)]:
        case "over" if low > plan.line:
            proof = _PROOFS.get(int(row.basis), "live")
            amount = size(low) if high - low < 0.1 * high else f"At least {size(low)}"
            return f"{amount} {proof}, {size(low - resident)} more than the model explains."
        case "over":
            return (
                "Held more than the model explains earlier in this phase."
                f" Now {live_range(low, high)} live, {predicted}."
            )
        case "suspect":
            doubt = "the real buffer size is unknown" if low > plan.line else "some may be garbage"
            return f"Up to {size(high)} live, {size(high - resident)} above the {predicted}, but {doubt}."
        case "ok":
            return (
                f"{live}, within tolerance of the {predicted}."
                if high > resident
                else f"{live}, {predicted}."
            )
    return f"No collection yet, so garbage and live objects look alike: {size(high)} used, {predicted}."


def _headroom(row: HistoryRow, plan: Plan, past: bool) -> str:
    if not plan.max_heap:
        return ""
    left = max(plan.max_heap - row.live_high, 0)
    if row.growth > 0 and not past and row.live_high > (plan.line or 0):
        return f"Growing {size(row.growth)}/s with {size(left)} left: full {forecast(left / row.growth)}."
    return f"{size(left)} of the {size(plan.max_heap)} heap {'was' if past else 'is'} left."
