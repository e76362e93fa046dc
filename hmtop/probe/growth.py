"""One rise of a process's memory: where it was in its code, and how the rise lay among its calls."""

from collections import Counter

from .interpreter import Stack

_GUESS = 0.01
"""The weight of a line that was running after a rise, against one that was seen to take new pages."""


class Growth:
    """`PythonGrowth` says what each figure is."""

    def __init__(self, resident: int) -> None:
        self.peak = self.explained = resident
        """Resident bytes: the most, and the most at a moment when its stack was read."""
        self.figures: Counter[str] = Counter()
        self.given = self.ended = ""
        self._sites: dict[str, float] = {}
        self._call = self._in_call = 0

    @property
    def site(self) -> str:
        return max(self._sites, key=self._sites.__getitem__, default="")

    def rose(self, stack: Stack, caught: bool, received: int, from_file: bool) -> None:
        """`received` is what the process read meanwhile, from a file or else from the JVM."""
        amount, self.explained, figures = self.peak - self.explained, self.peak, self.figures
        figures["grown"] += amount
        self.given = max(self.given, stack.given)
        if stack.site:
            self._sites[stack.site] = self._sites.get(stack.site, 0) + amount * (1 if caught else _GUESS)
            if stack.call != self._call:
                figures["calls"] += 1
                self._call, self._in_call = stack.call, 0
        self._in_call += amount
        figures["largest_call"] = max(figures["largest_call"], self._in_call)
        if stack.loading or (from_file and 10 * received > amount):
            figures["loaded"] += amount
        else:
            figures["received"] += received
            figures["in_spark"] += 0 if stack.site else amount
            figures["pulled"] += amount if stack.site and received else 0

    def stayed(self, stack: Stack, steady: bool) -> None:
        if stack.site:
            self._sites.setdefault(stack.site, 0)
        if stack.site and steady and stack.call != self._call:
            self.figures["kept"] += bool(self._call)
            self._call, self._in_call = stack.call, 0
