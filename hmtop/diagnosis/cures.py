"""From a cause to the settings that cure it, with values where the present ones are known."""

import math
from collections.abc import Iterator, Sequence

from msgspec import Struct

from hmtop.diagnosis.figures import Figures, Stated, amount_of
from hmtop.diagnosis.suspects import Suspect
from hmtop.engines.knowledge import Cure, Direction, Knob, Shortage, Tactic
from hmtop.jvm.arithmetic import round_down, round_up
from hmtop.jvm.flags import numbers
from hmtop.jvm.options import with_heap, with_size, words_of
from hmtop.text import GIB, MIB, size

HEAP_SHARE = 0.8
"""Of a container, as Hadoop and Tez divide it."""
_LEAST_OVERHEAD, _OVERHEAD_SHARE = 384 * MIB, 0.1
_STEP = 512 * MIB
_DEFAULT_HEAP = GIB


class Move(Struct, frozen=True):
    knob: Knob
    direction: Direction
    value: str | None
    reason: str
    sure: bool
    """False: the value supposes that what is unknown is at its default."""
    was: str | None = None


def spelled(knob: Knob, amount: float, options: str = "") -> str:
    if knob.unit == "options":
        return with_heap(options, int(amount))
    if knob.unit == "size":
        return f"{int(amount) // GIB}g" if amount % GIB == 0 else f"{math.ceil(amount / MIB)}m"
    if knob.unit == "ratio":
        return f"{amount:.3g}"
    return str(max(math.ceil(amount / MIB) if knob.unit == "mb" else int(amount), 1))


class Prescriber:
    """For one JVM. Each step is a list of moves that go together."""

    def __init__(self, suspect: Suspect, shortage: Shortage, figures: Figures, stated: Stated) -> None:
        self._engine, self._victim = suspect
        self._shortage, self._figures, self._stated = shortage, figures, stated
        self._stock_heap = int(amount_of(self._victim.heap, self._victim.heap.default) or _DEFAULT_HEAP)
        self._heap = figures.heap or self._supposed_heap()

    def _supposed_heap(self) -> int:
        container = self._figures.container
        if container and self._victim.overhead:
            return max(int(min(container / (1 + _OVERHEAD_SHARE), container - _LEAST_OVERHEAD)), MIB)
        return int(container * HEAP_SHARE) if container else self._stock_heap

    def steps(self, cures: Sequence[Cure | Tactic]) -> Iterator[list[Move]]:
        for cure in cures:
            if isinstance(cure, Cure):
                yield list(self._cure(cure))
            elif cure == "less-work":
                native = self._victim.native if self._shortage != "heap" else ()
                yield from self.steps(native or (self._victim.relief if self._shortage == "heap" else ()))
            else:
                yield list(getattr(self, f"_{cure.replace('-', '_')}")())

    def _cure(self, cure: Cure) -> Iterator[Move]:
        knob = cure.knob
        if (
            cure.only and not {self._engine, self._victim.name} & {*cure.only}
        ) or not self._stated.whole.holds(cure.when):
            return
        if cure.value is not None:
            if not self._stated.has(knob, cure.value):
                yield Move(knob, cure.direction, cure.value, cure.reason, True)
            return
        present = self._stated.amount(knob, least=cure.direction == "lower")
        start = present or amount_of(knob, knob.default)
        target = start and (
            self._raised(cure, start) if cure.direction == "raise" else self._lowered(cure, start)
        )
        options = self._stated.options(knob) if knob.unit == "options" else None
        value = spelled(knob, target, options or "") if target else None
        was = spelled(knob, present) if present else None
        if not value or value != was:  # or it is already as low or as high as it goes
            sure = bool(present or (cure.to and knob.scope == "site" and self._need()))
            yield Move(knob, cure.direction, value, cure.reason, sure, was)

    def _raised(self, cure: Cure, present: float) -> float:
        need = self._need() if cure.to else 0
        if need and cure.knob.scope == "site":
            return max(round_up(need, GIB), self._stated.amount(cure.knob) or 0)
        most = amount_of(cure.knob, cure.knob.most) or math.inf
        return max(min(max(present * cure.factor, need * 1.5), most), present)

    def _need(self) -> int:
        heap = self._figures.heap or 0
        return self._figures.need or (heap and heap + _stock_overhead(heap))

    def _lowered(self, cure: Cure, present: float) -> float:
        bounds = [present / cure.factor, amount_of(cure.knob, cure.knob.most) or math.inf]
        if cure.heap_share and (self._figures.heap or self._figures.container):
            bounds.append(max(round_down(int(self._heap * cure.heap_share), MIB), MIB))
        return min(bounds)

    def _heap_move(self, direction: Direction, heap: int, reason: str, sure: bool) -> Move:
        knob, figures = self._victim.heap, self._figures
        if knob.unit == "options" and figures.options is None:
            reason += " Keep any other flags that it has."
        was = spelled(knob, figures.heap) if figures.heap else None
        return Move(knob, direction, spelled(knob, heap, figures.options or ""), reason, sure, was)

    def _container_move(self, direction: Direction, amount: int, reason: str) -> Iterator[Move]:
        knob, present = self._victim.container, self._figures.container
        if knob:
            was = spelled(knob, present) if present else None
            yield Move(knob, direction, spelled(knob, amount), reason, bool(present), was)

    def _more_heap(self) -> Iterator[Move]:
        victim, figures = self._victim, self._figures
        heap = round_up(max(2 * self._heap, self._stock_heap), 16 * MIB)
        wanted = round_up(int(heap / HEAP_SHARE) - 64 * MIB, _STEP)
        reason = "What it needs is unknown, so this at least doubles the heap."
        moves = [
            self._heap_move(
                "raise", heap, reason, bool(figures.heap or (figures.container and victim.container))
            )
        ]
        if victim.container and wanted > (figures.container or (math.inf if victim.legacy else 0)):
            stock = (
                0 if figures.container else int(amount_of(victim.container, victim.container.default) or 0)
            )
            why = "The container must hold that heap and a quarter more."
            moves += self._container_move("raise", max(wanted, stock + _STEP * bool(stock)), why)
        yield from reversed(moves) if victim.follows_container else moves

    def _less_heap(self) -> Iterator[Move]:
        container = self._figures.container
        room = container and min(int(container * HEAP_SHARE), container - 256 * MIB)
        heap = room if room and 64 * MIB < room < self._heap else self._heap // 2
        reason = "Leaves room outside the heap. Do this only if the heap has some to spare."
        if heap >= 32 * MIB:
            yield self._heap_move("lower", round_down(heap, 16 * MIB), reason, bool(self._figures.heap))

    def _more_container(self, extra: int = 0, reason: str = "") -> Iterator[Move]:
        victim, figures = self._victim, self._figures
        reason = reason or "It was stopped at the limit, so how much it would have taken is unknown."
        if victim.overhead:
            yield self._more_overhead(victim.overhead, extra, reason)
        elif victim.container:
            present = figures.container or int(amount_of(victim.container, victim.container.default) or 0)
            grown = present + extra if extra else present * (2 if present <= 4 * GIB else 1.5)
            if floor := self._virtual_floor():
                grown, reason = max(floor, present + 1), "The limit on address space is a multiple of this."
            wanted = max(grown, (figures.used or 0) * 1.25, (figures.heap or 0) / HEAP_SHARE)
            yield from self._container_move("raise", round_up(int(wanted), _STEP), reason)

    def _virtual_floor(self) -> int:
        """The container whose limit holds what was reserved, even if the heap grows with it."""
        reserved, limit, container = (
            self._figures.reserved,
            self._figures.reserved_limit,
            self._figures.container,
        )
        if self._shortage != "virtual" or not (reserved and limit and container):
            return 0
        return int((1.15 * reserved - HEAP_SHARE * container) / max(limit / container - HEAP_SHARE, 0.5))

    def _more_overhead(self, knob: Knob, extra: int, reason: str) -> Move:
        heap, container = self._figures.heap, self._figures.container
        stated = self._stated.amount(knob)
        present = int(stated or (container - heap if heap and container and container > heap else 0))
        start = present or _stock_overhead(self._heap)
        wanted = max(start + max(start, extra), GIB, self._virtual_floor() - self._heap)
        was = spelled(knob, present) if present else None
        return Move(knob, "raise", spelled(knob, round_up(wanted, _STEP)), reason, bool(present), was)

    def _less_container(self) -> Iterator[Move]:
        victim, limit = self._victim, self._figures.limit
        reason = (
            f"The most that is granted is {size(limit)}." if limit else "Ask for no more than is granted."
        )
        if victim.container:
            yield Move(
                victim.container,
                "lower",
                spelled(victim.container, limit) if limit else None,
                reason,
                bool(limit),
            )
        elif victim.overhead:
            overhead = self._stated.amount(victim.overhead) or _stock_overhead(int((limit or 0) / 1.1))
            heap = round_down(int((limit or 0) - overhead), 64 * MIB)
            fits = _STEP <= heap < (self._figures.heap or math.inf)
            if fits or not limit:
                value = spelled(victim.heap, heap) if fits else None
                yield Move(victim.heap, "lower", value, f"{reason} The overhead counts too.", fits)

    def _more_direct(self) -> Iterator[Move]:
        present = self._figures.limit or self._flag("MaxDirectMemorySize") or self._figures.heap
        wanted = round_up(2 * (present or self._heap), 64 * MIB)
        yield from self._flag_move("MaxDirectMemorySize", wanted, bool(present))
        yield from self._more_container(wanted, "The container must hold those buffers beside the heap.")

    def _more_metaspace(self) -> Iterator[Move]:
        name = "MaxPermSize" if self._stated.whole.holds("PermGen") else "MaxMetaspaceSize"
        name = "CompressedClassSpaceSize" if self._stated.whole.holds("Compressed class space") else name
        present = self._flag(name)
        wanted = min(max(2 * (present or 0), _STEP), 3 * GIB if name.startswith("Comp") else 1 << 50)
        yield from self._flag_move(name, wanted, bool(present))
        yield from self._more_container(wanted, "The container must hold those classes beside the heap.")

    def _flag(self, name: str) -> int | None:
        return numbers(words_of(self._figures.options or "")).get(name)

    def _flag_move(self, name: str, amount: int, sure: bool) -> Iterator[Move]:
        knob, options = self._victim.options or self._victim.heap, self._figures.options
        reason = f"Raises {name}." + (" Keep any other flags that it has." if options is None else "")
        if knob.unit == "options":
            yield Move(knob, "set", with_size(options or "", name, amount), reason, sure)
        else:
            flag = Knob(f"-XX:{name}=", "size", scope="java")
            yield Move(flag, "raise", spelled(flag, amount), "Add it to that JVM's options.", sure)


def _stock_overhead(heap: int) -> int:
    return max(int(heap * _OVERHEAD_SHARE), _LEAST_OVERHEAD)
