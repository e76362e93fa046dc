// Highway's vqsort, as a peer. It is a library of its own, so that the rest runs where Highway is missing.
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include "bench.h"

const char *bench_vqsort_kernel(bool widest) {
    // The better a target, the lower its bit.
    hwy::DisableTargets(widest || !HWY_ARCH_X86 ? 0 : HWY_AVX2 - 1);
    auto targets = hwy::SupportedTargets() & HWY_TARGETS;
    auto best = targets & -targets;
    return !HWY_ARCH_X86 ? hwy::TargetName(best) : best < HWY_AVX2 ? "avx512" : best == HWY_AVX2 ? "avx2" : "sse";
}

void bench_vqsort(void *keys, size_t count, vms_key_type type) {
    hwy::Sorter sort;
    switch (type) {
    case VMS_UINT64: return sort(static_cast<uint64_t *>(keys), count, hwy::SortAscending());
    case VMS_INT64: return sort(static_cast<int64_t *>(keys), count, hwy::SortAscending());
    case VMS_FLOAT64: return sort(static_cast<double *>(keys), count, hwy::SortAscending());
    }
}
