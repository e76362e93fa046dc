"""Java's arithmetic, where agreeing with Hadoop to the byte depends on it."""

import struct

INT_MAX = 2**31 - 1


def float32(value: float) -> float:
    rounded: float = struct.unpack("f", struct.pack("f", value))[0]
    return rounded


def times(amount: float, share: float) -> float:
    """Hadoop multiplies sizes by percentages in 32-bit floats."""
    return float32(float32(amount) * float32(share))


def share_of(amount: float, share: float) -> int:
    return int(times(amount, share))


def round_down(value: int, step: int) -> int:
    return value // step * step


def round_up(value: int, step: int) -> int:
    return -(-value // step) * step
