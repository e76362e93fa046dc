"""`hmtop bench sort`. Every contender gets the same keys, in the same kind of memory."""

from hmtop.vmstream.bench.native import native
from hmtop.vmstream.bench.plans import DISTRIBUTIONS, key_type_of, threads_of
from hmtop.vmstream.bench.rivals import argsort_by_numpy, sort_by_numpy, sort_by_vqsort
from hmtop.vmstream.bench.trial import Fields, Trial
from hmtop.vmstream.sorting import (
    KEY_SIZE,
    KEY_TYPES,
    Progress,
    address_of,
    allocate,
    argsort_with,
    sort_with,
)


class SortTrial(Trial):
    def prepare(self) -> None:
        self._data = allocate(self.plan.size, block_size=self.plan.block_size)
        self._keys = address_of(self._data), self.plan.size // KEY_SIZE
        self._type = key_type_of(self.plan.distribution)
        self._typed_keys = *self._keys, KEY_TYPES.index(self._type)
        self._progress = Progress()
        native().bench_generate(*self._keys, DISTRIBUTIONS.index(self.plan.distribution))
        self._fingerprint = native().bench_fingerprint(*self._keys)

    def run(self) -> None:
        if threads := threads_of(self.contender):
            sort_with(self._data, threads, key_type=self._type, progress=self._progress)
        elif self.contender == "numpy":
            sort_by_numpy(self._data, self._type)
        elif self.contender == "vqsort":
            sort_by_vqsort(self._data, self._type)
        else:
            native().bench_to_ranks(*self._typed_keys)
            self._sort_unsigned(*self._keys)
            native().bench_to_keys(*self._typed_keys)

    def _sort_unsigned(self, address: int, count: int) -> None:
        if self.contender == "classic":
            spare = allocate(self.plan.size)
            native().bench_classic_sort(address, address_of(spare), count)
        else:
            native().bench_qsort(address, count)

    def gauges(self) -> Fields:
        if not threads_of(self.contender):
            return {}
        progress = self._progress
        return {
            "read": progress.consumed,
            "written": progress.sorted,
            "library_committed": progress.committed or self.plan.size,
            "library_reserved": progress.reserved or self.plan.size,
            "block_faults": progress.blocks_mapped,
            "buckets": tuple(progress.buckets[: progress.bucket_count]),
        }

    def verify(self) -> Fields:
        same_keys = native().bench_fingerprint(*self._keys) == self._fingerprint
        verified = same_keys and native().bench_is_sorted(*self._typed_keys)
        return {"verified": verified, "block_faults": self.gauges().get("block_faults")}


class ArgsortTrial(SortTrial):
    """Its peak counts the keys and their order, so it is at least 2 n."""

    def run(self) -> None:
        import numpy as np

        if threads := threads_of(self.contender):
            keys = np.frombuffer(self._data, self._type)
            self._order = argsort_with(keys, threads, progress=self._progress)
        else:
            self._order = argsort_by_numpy(self._data, self._type, self.contender == "numpy-stable")

    def verify(self) -> Fields:
        stable = self.contender != "numpy-argsort"
        verified = native().bench_is_order(*self._typed_keys, self._order.ctypes.data, stable)
        return {"verified": verified, "block_faults": self.gauges().get("block_faults")}
