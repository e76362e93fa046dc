"""The sizes that the estimate and the judge go by. None is absolute: all follow from the tolerance."""

from hmtop.model.assumptions import Assumptions

HABIT = 3
"""So many times in a row is a habit. Once can be a buffer's copy, and twice a dictionary."""
MOSTLY = 0.85
"""A space counts as full from here, since regions and copy buffers never pack whole."""
BRIM = 0.97
"""A space or a container has no room left from here: the next buffer would not fit."""


class Thresholds:
    """One is shared by all that follow a task, and changes with its plan."""

    def __init__(self) -> None:
        self.follow(Assumptions().tolerance_floor)

    def follow(self, tolerance: int) -> None:
        self.tolerance = tolerance
        """What a healthy task may hold beyond the model, and so the most that it has in use at once."""
        self.noise = tolerance // 3
        """How far the baseline may be off, and survivors differ from one collection to the next."""
        self.step = max(tolerance // 16, 1)
        """Less is no change. The record in hand takes about two."""
