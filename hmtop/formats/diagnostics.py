"""YARN's explanation of why a container ended, as a master logs it and the REST services repeat it."""

import re
from typing import NamedTuple

_BEYOND = r"is running (?:\d+B )?beyond (?:the ')?(physical|virtual)'? memory limit"
_AMOUNT = r"(\d{1,6}(?:[.,]\d{1,3})?) ?([KMGT]?)B"


class MemoryKill(NamedTuple):
    limit_kind: str
    """`physical` or `virtual`."""
    values: dict[str, int]
    """`used` and `limit`, to the two or three digits that YARN prints."""


def memory_kill(diagnostics: str) -> MemoryKill | None:
    """None for any other ending. Exit codes prove nothing: YARN ends even successful tasks with SIGTERM."""
    beyond = re.search(_BEYOND, diagnostics, re.IGNORECASE | re.ASCII)
    if not beyond:
        return None
    kind = beyond[1].lower()
    usage = re.search(rf"{_AMOUNT} of {_AMOUNT} {kind} memory used", diagnostics, re.ASCII)
    if not usage:
        return MemoryKill(kind, {})
    return MemoryKill(kind, {"used": _bytes(usage[1], usage[2]), "limit": _bytes(usage[3], usage[4])})


def _bytes(number: str, unit: str) -> int:
    return round(float(number.replace(",", ".")) * (1 << 10 * " KMGT".index(unit or " ")))
