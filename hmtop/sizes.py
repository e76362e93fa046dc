"""The one parser of sizes, whose units are binary. A stricter caller checks the spelling first."""

import re

LARGEST = 1 << 52
"""More than a process can address, and a sum of a few such sizes still fits a trace's integers."""
_SIZE = re.compile(r"(\d{1,20})?(?:[.,](\d{0,9}))?\s?(?:([kmgtp])i?b?|(b|bytes))?", re.ASCII | re.IGNORECASE)


def parse_size(text: str, unit: int = 1) -> int | None:
    """`512m`, `1.5 GB` or `1,5GiB` in bytes, at most LARGEST. A bare number counts `unit`s."""
    match = _SIZE.fullmatch(text.strip())
    if not match or not (match[1] or match[2]):
        return None
    whole, fraction, prefix, plain = match.groups("")
    factor = 1 << 10 * " kmgtp".index(prefix.lower()) if prefix else 1 if plain else unit
    return min(int(whole + fraction) * factor // int(10 ** len(fraction)), LARGEST)
