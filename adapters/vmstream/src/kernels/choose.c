#include "kernel.h"

const struct kernel *kernel_for(vms_kernel choice) {
    bool any = choice == VMS_KERNEL_BEST;
#ifdef __x86_64__
    if ((any || choice == VMS_KERNEL_AVX512) && __builtin_cpu_supports("avx512f")) return &avx512_kernel;
    if ((any || choice == VMS_KERNEL_AVX2) && __builtin_cpu_supports("avx2")) return &avx2_kernel;
#endif
    return any || choice == VMS_KERNEL_PORTABLE ? &portable_kernel : NULL;
}

const char *vms_kernel_name(vms_kernel choice) {
    const struct kernel *kernel = kernel_for(choice);
    return kernel ? kernel->name : NULL;
}
