"""The rule that splits jobs into those that hmtop is tuned on and those that only score it.

Jobs are written in pairs of like difficulty. Whoever writes a pair does not choose which is held out.
"""

import hashlib

TUNING, HELD_OUT = HALVES = "tuning", "held-out"


def deal(first, second):
    """The half of each of a pair's two names: the one with the lower SHA-256 is for tuning."""
    ranked = sorted((first, second), key=lambda name: hashlib.sha256(name.encode()).digest())
    return dict(zip(ranked, HALVES, strict=True))
