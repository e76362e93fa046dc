"""What a task's inputs and outputs ask for, and what WeightedScalingMemoryDistributor grants them.

A buffer's setting is only a wish. Tez keeps 30% of the heap for the processor, and 1.5% more for each input
and output. It scales the wishes into the rest, where a sorted output or input weighs 12 and any other 1.
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from hmtop.engines.tez import keys
from hmtop.jvm.arithmetic import share_of
from hmtop.model.key import Key
from hmtop.model.prediction import Input
from hmtop.model.settings import Settings
from hmtop.text import MIB

Port = Literal["sorted_output", "merged_input", "unordered_output", "unordered_input", "other"]
"""An input or output, by what it holds. A reader or writer of files is `other`, and asks for nothing."""
_WEIGHTS: dict[Port, tuple[str, int]] = {
    "sorted_output": ("SORTED_OUTPUT", 12),
    "merged_input": ("SORTED_MERGED_INPUT", 12),
    "unordered_output": ("PARTITIONED_UNSORTED_OUTPUT", 1),
    "unordered_input": ("UNSORTED_INPUT", 1),
    "other": ("OTHER", 1),
}
PORTS = tuple(_WEIGHTS)
PORT_CLASSES: dict[str, Port] = {
    "OrderedPartitionedKVOutput": "sorted_output",
    "OrderedGroupedKVInput": "merged_input",
    "OrderedGroupedInputLegacy": "merged_input",
    "UnorderedPartitionedKVOutput": "unordered_output",
    "UnorderedKVOutput": "unordered_output",
    "UnorderedKVInput": "unordered_input",
}


class Grant(NamedTuple):
    port: Port
    requested: int
    granted: int


def request(port: Port, settings: Settings, max_heap: int, hive: bool, outputs: int) -> int:
    def number(key: Key) -> float:
        return settings.number(keys.governing(settings, key, hive))

    match port:
        case "sorted_output":
            # Hive's TezTask.build divides it by the edges that leave the vertex. A log has the quotient.
            mb = int(number(keys.SORT_MB))
            logged = Input(keys.SORT_MB.name, str(mb), "log") in settings.inputs
            return (mb // outputs if hive and not logged else mb) * MIB
        case "unordered_output":
            return int(number(keys.UNORDERED_MB)) * MIB
        case "merged_input":
            return share_of(max_heap, max(number(keys.FETCH_PERCENT), number(keys.KEPT_PERCENT)))
        case "unordered_input":
            return share_of(max_heap, number(keys.FETCH_PERCENT))
    return 0


def reserve(settings: Settings, ports: int) -> float:
    """The share of the heap that is left to the processor."""
    more = min(settings.number(keys.RESERVE_MOST), ports * settings.number(keys.RESERVE_EACH))
    return settings.number(keys.RESERVE) + more


def distribute(ports: Sequence[Port], settings: Settings, max_heap: int, hive: bool) -> tuple[Grant, ...]:
    """What one port leaves of its share goes to no other."""
    outputs = sum(port.endswith("output") for port in ports)
    asked = [request(port, settings, max_heap, hive, outputs) for port in ports]
    granted = asked
    if settings.switch(keys.SCALING) and any(asked):
        weights = _weights(ports, settings)
        available = max(int(max_heap - reserve(settings, len(ports)) * max_heap), 0)
        total = sum(weight * size for weight, size in zip(weights, asked, strict=True)) or 1
        granted = [
            min(weight * size * available // total, size) for weight, size in zip(weights, asked, strict=True)
        ]
        if not settings.switch(keys.CONCURRENT):
            granted = _lend(
                list(map(Grant, ports, asked, granted)), weights, settings.switch(keys.INPUTS_BORROW)
            )
    return tuple(map(Grant, ports, asked, granted))


def _weights(ports: Sequence[Port], settings: Settings) -> list[int]:
    stated = dict(re.findall(r"([A-Z_]+):(\d{1,9})", settings.text(keys.WEIGHTS) or "", re.ASCII))
    weights = [int(stated.get(*_WEIGHTS[port])) for port in ports]
    return weights if any(weights) else [1] * len(ports)


def _lend(grants: list[Grant], weights: list[int], inputs_borrow: bool) -> list[int]:
    """Inputs and outputs that never run together may use each other's memory.

    The file's side is taken to be the one that has no other port.
    """
    has_input = any(grant.port.endswith("input") for grant in grants)
    outputs = [grant.port.endswith("output") or (grant.port == "other" and has_input) for grant in grants]
    rows, lent = list(zip(grants, weights, outputs, strict=True)), []
    for grant, weight, output in rows:
        spare = sum(other.granted for other, _, side in rows if side != output) * (output or inputs_borrow)
        shares = sum(other for _, other, side in rows if side == output) or 1
        lent.append(min(grant.granted + spare * weight // shares, grant.requested))
    return lent


def granted(grants: Sequence[Grant], port: Port) -> int:
    """A sorter rounds down to whole MiB."""
    step = MIB if port == "sorted_output" else 1
    return sum(grant.granted // step * step for grant in grants if grant.port == port)


def largest_block(grants: Sequence[Grant], settings: Settings) -> int:
    """The largest array that a sorter allocates at its start."""
    size = max((granted([grant], "sorted_output") for grant in grants), default=0)
    if settings.switch(keys.LAZY_SORTER):
        return min(size, 256 * MIB)
    block = settings.integer(keys.BLOCK_MB) * MIB
    joined = block + size % block  # a short last block joins the one before it
    return min(size, joined if joined < 2**31 else block)
