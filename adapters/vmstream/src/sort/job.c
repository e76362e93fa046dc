#include "job.h"

#include "../buffer.h"
#include "../pages.h"
#include "buckets.h"

#define SMALLEST_BUCKET (4 * KIB)
#define LARGEST_BUCKET (64 * MIB)
enum { FEWEST_BUCKETS = 12 };

/* In the first pass each bucket wastes up to a block, and in the others each thread needs scratch for a bucket.
 * With two threads these are level when the size and the number of buckets both grow as the root of the input:
 * 100 buckets of 10 MiB for 1 GiB. */
static size_t usual_bucket_size(size_t size) {
    size_t bucket = MIB;
    while (bucket < LARGEST_BUCKET && bucket * bucket / (104 * KIB) < size) bucket += 256 * KIB;
    return bucket;
}

size_t job_bucket_count(const struct job *job, size_t size) {
    size_t count = divide_up(size, job->bucket_size);
    return count < FEWEST_BUCKETS ? 0 : min(count, VMS_MAX_BUCKETS);
}

static int plan(struct job *job, size_t size, const vms_sort_settings *given) {
    vms_sort_settings settings = given ? *given : (vms_sort_settings){0};
    job->kernel = kernel_for(settings.kernel);
    job->bucket_size = settings.bucket_size ? settings.bucket_size : usual_bucket_size(size);
    job->progress = settings.progress ? settings.progress : &job->unwatched;
    if (settings.threads > VMS_MAX_THREADS) return EINVAL;
    if (job->bucket_size < SMALLEST_BUCKET || job->bucket_size > LARGEST_BUCKET) return EINVAL;
    if (!job->kernel) return ENOTSUP;
    job->threads = (unsigned)clamp(size / job->bucket_size, 1, max(settings.threads, 1));
    size_t average = clamp(size / VMS_MAX_BUCKETS, job->bucket_size, LARGEST_BUCKET);
    job->scratch_size = round_up(min(max(size, 1), average) / 4 * 5 + 4, page_size());
    return 0;
}

static int open_worker(struct job *job, unsigned index) {
    struct worker *worker = &job->workers[index];
    prepare_worker(worker, job);
    worker->index = index;
    worker->scratch = pages_allocate(job->scratch_size);
    return worker->scratch ? 0 : ENOMEM;
}

int job_open(struct job **opened, size_t size, const vms_sort_settings *settings) {
    struct job *job = *opened = calloc(1, sizeof *job);
    if (!job) return ENOMEM;
    int error = plan(job, size, settings);
    if (error) return error;
    job->workers = (struct worker *)pages_allocate(job->threads * sizeof *job->workers);
    if (!job->workers) return ENOMEM;
    for (unsigned index = 0; index < job->threads && !error; index++) error = open_worker(job, index);
    counter_set(&job->progress->committed, size);
    counter_set(&job->progress->reserved, size);
    return error;
}

void job_close(struct job *job) {
    if (job && job->workers) {
        for (unsigned index = 0; index < job->threads; index++) {
            pages_release(job->workers[index].scratch, job->scratch_size);
            counter_add(&job->progress->committed, -job->workers[index].scratch_used);
        }
        pages_release(job->workers, job->threads * sizeof *job->workers);
    }
    free(job);
}

static void *start_worker(void *argument) {
    struct worker *worker = argument;
    worker->job->work(worker, worker->job->work_argument);
    return NULL;
}

void job_run(struct job *job, void (*work)(struct worker *, void *), void *argument) {
    job->work = work;
    job->work_argument = argument;
    unsigned started = 1;
    for (; started < job->threads; started++)
        if (pthread_create(&job->workers[started].thread, NULL, start_worker, &job->workers[started])) break;
    start_worker(&job->workers[0]);
    while (--started) pthread_join(job->workers[started].thread, NULL);
}

void note_scratch(struct worker *worker, size_t size) {
    if (size <= worker->scratch_used) return;
    counter_add(&worker->job->progress->committed, size - worker->scratch_used);
    worker->scratch_used = size;
}

size_t vms_sort_peak(size_t size, size_t block_size, const vms_sort_settings *settings) {
    struct job *job = calloc(1, sizeof *job);
    size_t peak = 0;
    if (job && plan(job, size, settings) == 0) {
        block_size = buffer_block_size(size, block_size);
        size_t buckets = job_bucket_count(job, size);
        size_t spare = buckets ? buckets_spare_blocks(buckets, job->threads, block_size) * block_size : 0;
        size_t distributing = spare + min(job->scratch_size, HUGE_PAGE); /* where the sample was sorted */
        size_t sorting = job->threads * (job->scratch_size + (buckets ? BLOCKS_IN_HAND * block_size : 0));
        peak = round_up(size, block_size) + max(distributing, sorting) + sizeof *job +
               job->threads * sizeof *job->workers;
    }
    free(job);
    return peak;
}
