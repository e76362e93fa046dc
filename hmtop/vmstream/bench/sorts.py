"""`hmtop bench sort`. Every contender gets the same keys, in the same kind of memory."""

import numpy as np

from hmtop.vmstream.bench.native import native
from hmtop.vmstream.bench.plans import DISTRIBUTIONS, threads_of
from hmtop.vmstream.bench.trial import Fields, Trial
from hmtop.vmstream.sorting import KEY_SIZE, Progress, address_of, allocate, sort_with


class SortTrial(Trial):
    def prepare(self) -> None:
        self._data = allocate(self.plan.size, block_size=self.plan.block_size)
        self._keys = address_of(self._data), self.plan.size // KEY_SIZE
        self._progress = Progress()
        native().bench_generate(*self._keys, DISTRIBUTIONS.index(self.plan.distribution))
        self._fingerprint = native().bench_fingerprint(*self._keys)

    def run(self) -> None:
        address, count = self._keys
        if threads := threads_of(self.contender):
            sort_with(self._data, threads, progress=self._progress)
        elif self.contender == "numpy":
            np.frombuffer(self._data, np.uint64).sort()
        elif self.contender == "classic":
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
        verified = same_keys and native().bench_is_sorted(*self._keys)
        return {"verified": verified, "block_faults": self.gauges().get("block_faults")}
