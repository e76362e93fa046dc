#include "fault.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

/* The handler walks the list without a lock, and counts itself in `searching` meanwhile. */
static struct region *regions;
static unsigned searching;

static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction previous;
static bool installed;

#define LOAD(place) __atomic_load_n(place, __ATOMIC_SEQ_CST)
#define STORE(place, value) __atomic_store_n(place, value, __ATOMIC_SEQ_CST)

static struct region *region_holding(const char *address) {
    __atomic_fetch_add(&searching, 1, __ATOMIC_SEQ_CST);
    struct region *region = LOAD(&regions);
    while (region && (uintptr_t)address - (uintptr_t)region->start >= region->size) region = LOAD(&region->next);
    __atomic_fetch_sub(&searching, 1, __ATOMIC_SEQ_CST);
    return region;
}

static enum access access_of(const ucontext_t *context) {
#ifdef __x86_64__
    enum { PRESENT_WRITE_USER = 7, WRITE = 2 };
    long long code = context->uc_mcontext.gregs[REG_ERR];
    if (code & PRESENT_WRITE_USER) return code & WRITE ? ACCESS_WRITE : ACCESS_READ; /* emulators leave it 0 */
#endif
    (void)context;
    return ACCESS_UNKNOWN;
}

void fault_report(const char *cause) {
    struct iovec line[] = {{"vmstream: ", 10}, {(char *)cause, strlen(cause)}, {"\n", 1}};
    ssize_t written = writev(STDERR_FILENO, line, 3);
    (void)written;
}

static bool is_function(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Does what the kernel would have done had we never been installed. */
static void pass_on(int number, siginfo_t *info, ucontext_t *context) {
    struct sigaction action = previous;
    bool sent = info->si_code <= 0;
    if (!is_function(&action)) {
        if (sent && action.sa_handler == SIG_IGN) return;
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        if (sent) raise(number); /* a real fault comes again by itself, with its address for the core dump */
        return;
    }
    if (action.sa_flags & SA_RESETHAND) previous.sa_handler = SIG_DFL;
    if (!(action.sa_flags & SA_NODEFER)) sigaddset(&action.sa_mask, number);
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

static void on_fault(int number, siginfo_t *info, void *context) {
    int interrupted_errno = errno;
    struct region *region = info->si_code > 0 ? region_holding(info->si_addr) : NULL;
    const char *cause = region ? region->resolve(region, info->si_addr, access_of(context)) : NULL;
    if (cause) fault_report(cause);
    errno = interrupted_errno;
    if (!region || cause) pass_on(number, info, context);
}

static int install(void) {
    struct sigaction current;
    if (sigaction(SIGSEGV, NULL, &current)) return errno;
    /* A handler that came after ours passes faults to us, so going in front of it would make a loop. */
    if (current.sa_sigaction == on_fault || (installed && is_function(&current))) return 0;
    previous = current;
    /* SA_ONSTACK, or the previous handler could no longer report a stack overflow. */
    struct sigaction ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    ours.sa_flags |= current.sa_flags & SA_RESTART;
    if (sigaction(SIGSEGV, &ours, NULL)) return errno;
    installed = true;
    return 0;
}

static void uninstall(void) {
    struct sigaction current;
    if (sigaction(SIGSEGV, NULL, &current) || current.sa_sigaction != on_fault) return;
    installed = sigaction(SIGSEGV, &previous, NULL) != 0;
}

int fault_watch(struct region *region) {
    pthread_mutex_lock(&changing);
    int error = install();
    if (!error) {
        region->next = regions;
        STORE(&regions, region);
    }
    pthread_mutex_unlock(&changing);
    return error;
}

void fault_forget(struct region *region) {
    pthread_mutex_lock(&changing);
    struct region **link = &regions;
    while (*link && *link != region) link = &(*link)->next;
    if (*link) STORE(link, region->next);
    if (!regions) uninstall();
    while (LOAD(&searching)) sched_yield();
    pthread_mutex_unlock(&changing);
}
