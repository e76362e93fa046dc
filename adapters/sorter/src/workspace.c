/* The native half of Workspace.java. It has no thread or signal handler, and never sees the Java heap. */
#include <jni.h>
#include <sys/mman.h>

#include "sort/item.h"

/* Three arrays follow this, each of `capacity` 16-byte items: pairs, entries and sorted. */
struct header {
    struct worker worker;
    struct job job;
};

JNIEXPORT jobject JNICALL Java_hmtop_sorter_Workspace_map(JNIEnv *java, jclass owner, jint size) {
    (void)owner;
    size_t whole = sizeof(struct header) + (size_t)size;
    struct header *header = mmap(NULL, whole, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (header == MAP_FAILED) return NULL;
    header->job.kernel = kernel_for(VMS_KERNEL_BEST);
    prepare_worker(&header->worker, &header->job);
    jobject memory = (*java)->NewDirectByteBuffer(java, header + 1, size);
    if (!memory) munmap(header, whole);
    return memory;
}

static struct header *header_of(JNIEnv *java, jobject memory) {
    return (struct header *)(*java)->GetDirectBufferAddress(java, memory) - 1;
}

JNIEXPORT void JNICALL Java_hmtop_sorter_Workspace_unmap(JNIEnv *java, jclass owner, jobject memory) {
    (void)owner;
    size_t size = (size_t)(*java)->GetDirectBufferCapacity(java, memory);
    munmap(header_of(java, memory), sizeof(struct header) + size);
}

JNIEXPORT void JNICALL Java_hmtop_sorter_Workspace_sort(JNIEnv *java, jclass owner, jobject memory,
                                                        jint capacity, jint count) {
    (void)owner;
    struct header *header = header_of(java, memory);
    item *pairs = (item *)(header + 1), *entries = pairs + capacity, *sorted = entries + capacity;
    for (jint i = 0; i < count; i++) pairs[i].value = (uint64_t)i;
    sort_part(&header->worker, (struct piece){pairs, (size_t)count, ALL_KEYS}, sorted, pairs);
    for (jint i = 0; i < count; i++) sorted[i] = entries[pairs[i].value];
}
