"""What the next run will be, and the line that shows it."""

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from textual import events

from hmtop.events.bench import BenchPlan
from hmtop.text import GIB, KIB, MIB, count, size
from hmtop.ui.canvas_widget import CanvasWidget
from hmtop.ui.rows import Row, row_width
from hmtop.vmstream.bench import plans


class Choice(NamedTuple):
    name: str
    key: str
    values: Sequence[Any]
    usual: Any
    label: Callable[[Any], str] = str
    benchmarks: Sequence[str] = tuple(plans.PEERS)


def _round_size(nbytes: int) -> str:
    return f"{nbytes // GIB}G" if nbytes >= GIB else size(nbytes).replace(".0", "")


def _blocks_of(nbytes: int) -> str:
    return f"{_round_size(nbytes) if nbytes else 'auto'} blocks"


_SIZES = (64 * MIB, 256 * MIB, 512 * MIB, GIB, 2 * GIB, 4 * GIB, 16 * GIB, 64 * GIB)
_BLOCKS = (64 * KIB, 128 * KIB, 256 * KIB, MIB, 2 * MIB, 4 * MIB)
_THREADS = [number for number in (1, 2, 4, 8, 16, 32, 64) if number <= max(2, os.cpu_count() or 1)]
_STREAMING = ("stream", "io")
_CHOICES = (
    Choice("benchmark", "b", tuple(plans.PEERS), "sort"),
    Choice("size", "s", _SIZES, GIB, _round_size),
    Choice("distribution", "d", plans.DISTRIBUTIONS, "uniform", str, ("sort",)),
    Choice("cache", "d", ("warm", "cold"), "warm", "{} cache".format, ("io",)),
    Choice("sort block", "k", (0, *_BLOCKS), 0, _blocks_of, ("sort",)),
    Choice("block", "k", _BLOCKS, plans.BLOCK_SIZE, _blocks_of, _STREAMING),
    Choice("threads", "n", _THREADS, 1, lambda number: count(number, "thread"), ("sort",)),
    Choice("blocks", "n", (4, 8, 16, 32), plans.BLOCK_COUNT, "pool of {}".format, _STREAMING),
    Choice("peers", "e", (True, False), True, lambda wanted: "with peers" if wanted else "no peers"),
)


class Choices(CanvasWidget):
    DEFAULT_CSS = "Choices { height: 1; }"

    def __init__(self) -> None:
        super().__init__()
        self._values = {choice.name: choice.usual for choice in _CHOICES}

    def plan(self) -> BenchPlan:
        chosen = self._values
        benchmark, nbytes = chosen["benchmark"], chosen["size"]
        peers = plans.usual_peers(benchmark) if chosen["peers"] else ()
        if benchmark == "sort":
            return plans.sort_plan(
                nbytes, chosen["distribution"], [chosen["threads"]], chosen["sort block"], peers
            )
        cache = chosen["cache"] if benchmark == "io" else ""
        return plans.stream_plan(benchmark, nbytes, peers, chosen["block"], chosen["blocks"], cache)

    def change(self, key: str, step: int) -> None:
        for choice in self._relevant():
            if choice.key == key:
                index = choice.values.index(self._values[choice.name]) + step
                self._values[choice.name] = choice.values[index % len(choice.values)]
        self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        return [[piece for choice in self._relevant() for piece in self._button(choice)]]

    def on_click(self, event: events.Click) -> None:
        end = 0
        for choice in self._relevant():
            end += row_width(self._button(choice))
            if event.x < end:
                self.app.simulate_key(choice.key)
                return

    def _relevant(self) -> list[Choice]:
        return [choice for choice in _CHOICES if self._values["benchmark"] in choice.benchmarks]

    def _button(self, choice: Choice) -> Row:
        label = choice.label(self._values[choice.name])
        return [(" ", ""), (f" {choice.key}", "shade accent bold"), (f" {label} ", "shade")]
