"""What each collector's collections prove."""

from hmtop.events.jvm import Collector


def dead_wood(collector: Collector | None, cause: str | None, after: int, old_size: int, buffer: int) -> int:
    """The garbage that a full collection may leave in place, to save moving what lies behind it."""
    match collector:
        case "parallel" if cause == "System.gc()":
            return 0
        case "parallel":  # most when Old is half full
            density = min(after / (old_size or 1), 1.0)
            return int(old_size * (0.01 + 0.36 * density * (1 - density)))
        case "g1":  # region by region, and a buffer has regions of its own
            return int(max(after - buffer, 0) * 0.05)
    return int(old_size * 0.05)  # MarkSweepDeadRatio
