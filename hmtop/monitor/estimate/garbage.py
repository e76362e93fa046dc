"""Garbage that collections have not removed yet, but that the framework's behaviour accounts for.

Each kind, and how it is recognised:

- Merged shuffle segments: The log says how much was fetched and released, and no user code has run yet.
- An earlier attempt's objects, in a local, uber or reused JVM: They were there when hmtop saw the attempt
  begin.
- Dead copies of the sort buffer, under Parallel and CMS: A young collection that moves the buffer is seen to
  leave just its size more.
- Short-lived objects that were promoted: They overflowed the survivors, and either that stopped or a
  collection of Old freed them.
"""

from hmtop.model.holdings import Holdings
from hmtop.monitor.estimate.thresholds import HABIT, MOSTLY, Thresholds


class Garbage:
    def __init__(self, scale: Thresholds, inherited: bool) -> None:
        """`inherited`: earlier attempts ran in this JVM, and their objects may still lie in Old."""
        self.holdings = Holdings()
        self._scale = scale
        self.inherited = self.writing_off = self._may_hold_old_buffer = inherited
        self.in_old = 0
        self.in_survivors = 0
        self._in_eden = 0
        """At most. Merged segments that the next young collection may or may not promote."""
        self._copies = 0

    @property
    def _match(self) -> float:
        """How near a jump must be to an array's size to be taken for a copy of it."""
        return MOSTLY * self._scale.tolerance

    def _near_multiple(self, amount: int, unit: int) -> bool:
        return (
            abs(amount - round(amount / unit) * unit)
            <= min(amount / 2, unit) * (1 - MOSTLY) + self._scale.step
        )

    def write_off(self, old: int, settled: int, eden: int) -> None:
        """Until user code starts, all else is merged segments or an earlier attempt's objects."""
        holdings = self.holdings
        if holdings.modelled:
            alive = holdings.high + holdings.baseline + self._scale.noise
            released = (holdings.fetched or 0) - holdings.transient
            if self.inherited or holdings.fetched is None:
                released = settled + eden
            self.in_old = min(max(old - alive, 0), released)
            self.in_survivors = min(max(settled - alive, 0), released) - self.in_old
            self._in_eden = min(released, eden + holdings.piece)
        self.writing_off = holdings.stage in (None, "starting", "fetching")

    def old_shrank(self, amount: int) -> None:
        self.in_old = max(self.in_old - amount, 0)

    def old_collected(self) -> None:
        self.in_old = self.in_survivors = self._in_eden = self._copies = 0
        self._may_hold_old_buffer = False

    def eden_collected(self, excess: int) -> int:
        """Writes off what it can of `excess`, and returns how much more of it could be the framework's.

        Dead objects in Old keep young ones alive, so a merged segment can be promoted after all.
        """
        holdings = self.holdings
        if self.writing_off:
            return 0
        doubtful, self._in_eden = min(self._in_eden, max(excess, 0)), 0
        segment = holdings.piece
        if segment and doubtful >= segment / 2 and self._near_multiple(excess, segment):
            self.in_old += doubtful
            return 0
        buffer = holdings.array
        if self._may_hold_old_buffer and excess > buffer - self._match > 0:
            # An earlier attempt's buffer passed for this one's until this one's was promoted as well.
            self.in_old += buffer
            self._may_hold_old_buffer = False
        elif self._copies and excess < -buffer / 2:  # the dead one lay in the survivors, and has gone
            self._copies -= 1
            self.in_old = max(self.in_old - buffer, 0)
        return doubtful

    def buffer_moved(self, rise: int) -> int:
        """Racing GC threads can each copy the buffer as they move it, and all but one copy are then dead.

        Writes off a rise of just that size. Of a larger one, returns how much could be such copies.
        """
        buffer = self.holdings.array
        copies = min(int(max(rise + self._match, 0) // buffer), HABIT - 1) if buffer > self._match else 0
        if rise - copies * buffer >= self._match:
            return copies * buffer
        self._copies += copies
        self.in_old += copies * buffer
        return 0
