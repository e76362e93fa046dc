"""`hmtop bench stream`: the paper's Table 2. Every contender runs the same writer and the same reader."""

import ctypes
import threading

from hmtop.vmstream.bench.native import Pass, Stream, native
from hmtop.vmstream.bench.plans import MODELS
from hmtop.vmstream.bench.trial import Fields, Trial
from hmtop.vmstream.sorting import address_of, allocate

_NANOSECOND = 1e-9


class PassesTrial(Trial):
    """Writes the pattern and reads it back."""

    def prepare(self) -> None:
        self.writing, self.reading = Pass(), Pass()
        self._streams: list[Stream] = []

    def open_stream(self, how: str, *arguments: int) -> Stream:
        self._streams.append(Stream(self.plan, self.contender, how, *arguments))
        return self._streams[-1]

    def gauges(self) -> Fields:
        fields: Fields = {"written": self.writing.done, "read": self.reading.done}
        if counts := [stream.statistics() for stream in self._streams]:
            fields |= {
                "library_committed": counts[-1].committed,
                "library_reserved": counts[-1].reserved,
                "block_faults": sum(count.faults for count in counts),
                "held": (counts[-1].held_from, counts[-1].held_to),
            }
        return fields

    def verify(self) -> Fields:
        fields: Fields = {
            "verified": self.reading.checksum == native().bench_checksum(self.plan.size),
            "write_seconds": self.writing.ns * _NANOSECOND,
            "read_seconds": self.reading.ns * _NANOSECOND,
        }
        if self._streams:
            mapping = sum(stream.statistics().mapping_ns for stream in self._streams)
            fields |= {
                "mapping_seconds": mapping * _NANOSECOND,
                "block_faults": self.gauges()["block_faults"],
            }
        return fields


class StreamTrial(PassesTrial):
    def prepare(self) -> None:
        super().prepare()
        if self.contender not in MODELS:
            self._buffer = allocate(self.plan.size)
        if self.contender == "warm-buffer":
            ctypes.memset(address_of(self._buffer), 1, self.plan.size)

    def run(self) -> None:
        if self.contender not in MODELS:
            self._take_turns(address_of(self._buffer))
            return
        stream = self.resources.enter_context(self.open_stream("open", self.plan.size))
        if self.contender != "producer-consumer":
            self._take_turns(stream.writer)
            return
        producer = threading.Thread(target=self._produce, args=[stream])
        producer.start()
        native().bench_read(self.reading, stream.reader, self.plan.size)
        producer.join()

    def _take_turns(self, address: int) -> None:
        stride = self.plan.block_size * (self.plan.block_count // 2)
        native().bench_take_turns(self.writing, self.reading, address, self.plan.size, stride)

    def _produce(self, stream: Stream) -> None:
        native().bench_write(self.writing, stream.writer, self.plan.size)
        stream.finish(self.plan.size)
