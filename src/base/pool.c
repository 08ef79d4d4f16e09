#include "hotloop/base/pool.h"

#include "hotloop/base/memory.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_AHEAD = 2 * HL_MOST_THREADS, /* pieces that are begun and not yet taken */
    STACK_SIZE = 8 << 20              /* with `ulimit -s unlimited`, the default is a quarter */
};

/* Global, as the cores are. A thread that only waits for its helpers counts as one less. */
static atomic_int helpers_at_work;

struct pool {
    const struct hl_batch *batch;
    pthread_t helpers[HL_MOST_THREADS]; /* these three are for the thread that began it */
    int started, most;
    pthread_mutex_t lock; /* over all below */
    pthread_cond_t moved;
    size_t begun, taken;
    void *ready[MOST_AHEAD]; /* by index, round and round */
    bool failed;
};

/* Each thread reserves some 140 MB of addresses for its stack and its heap. Under a tight limit,
 * the inputs need them. */
static bool has_few_addresses(void)
{
    struct rlimit addresses;
    return getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur < (rlim_t)2 << 30;
}

/* The main thread's, since a helper's are fewer for a moment as it starts. */
static bool find_cores(cpu_set_t *cores)
{
    return sched_getaffinity(getpid(), sizeof *cores, cores) == 0;
}

static int most_helpers(void)
{
    cpu_set_t cores;
    if (has_few_addresses())
        return 0;
    if (!find_cores(&cores))
        return HL_MOST_THREADS - 1;
    int count = CPU_COUNT(&cores);
    return HL_MIN(count, HL_MOST_THREADS) - 1;
}

/* Takes the results whose turn has come. The lock is held, but not around the taker. Its result
 * has left `ready` by then, so no other thread finds one to take. */
static void take_ready(struct pool *pool)
{
    const struct hl_batch *batch = pool->batch;
    for (void *result; (result = pool->ready[pool->taken % MOST_AHEAD]);) {
        size_t index = pool->taken;
        bool failed = pool->failed;
        pool->ready[index % MOST_AHEAD] = NULL;
        pthread_mutex_unlock(&pool->lock);
        failed = failed || (batch->take && !batch->take(batch->context, index, result));
        if (batch->release)
            batch->release(result);
        free(result);
        pthread_mutex_lock(&pool->lock);
        pool->failed = failed;
        pool->taken++;
        pthread_cond_broadcast(&pool->moved);
    }
}

/* Returns false if no piece was left. */
static bool do_piece(struct pool *pool)
{
    const struct hl_batch *batch = pool->batch;
    pthread_mutex_lock(&pool->lock);
    while (pool->begun - pool->taken == MOST_AHEAD)
        pthread_cond_wait(&pool->moved, &pool->lock);
    bool has_piece = !pool->failed && pool->begun < batch->count;
    if (has_piece) {
        size_t index = pool->begun++;
        pthread_mutex_unlock(&pool->lock);
        void *result = hl_alloc(1, batch->result_size);
        batch->make(batch->context, index, result);
        pthread_mutex_lock(&pool->lock);
        pool->ready[index % MOST_AHEAD] = result;
        take_ready(pool);
    }
    pthread_mutex_unlock(&pool->lock);
    return has_piece;
}

static void *help(void *pool)
{
    while (do_piece(pool))
        continue;
    helpers_at_work--;
    return NULL;
}

/* Left to itself, Linux often has a new thread wait some milliseconds behind its parent, beside an
 * idle core. So it is moved to any other, and then let go. */
static bool start_elsewhere(pthread_t *thread, void *(*run)(void *), void *context)
{
    pthread_attr_t attributes;
    cpu_set_t all, others;
    int own = sched_getcpu();
    bool has_others = own >= 0 && find_cores(&all) && CPU_COUNT(&all) > 1;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool started = !pthread_create(thread, &attributes, run, context);
    pthread_attr_destroy(&attributes);
    if (started && has_others) {
        others = all;
        CPU_CLR(own, &others);
        pthread_setaffinity_np(*thread, sizeof others, &others);
        pthread_setaffinity_np(*thread, sizeof all, &all);
    }
    return started;
}

static bool start_helper(pthread_t *thread, void *(*run)(void *), void *context, int most)
{
    bool started = ++helpers_at_work <= most && start_elsewhere(thread, run, context);
    if (!started)
        helpers_at_work--;
    return started;
}

/* The innermost that this thread began. */
static _Thread_local struct pool *own_pool;

void hl_recruit_helpers(void)
{
    struct pool *pool = own_pool;
    while (pool && pool->started < pool->most && (size_t)pool->started + 1 < pool->batch->count &&
           start_helper(&pool->helpers[pool->started], help, pool, pool->most))
        pool->started++;
}

bool hl_run_batch(const struct hl_batch *batch)
{
    struct pool *outer = own_pool;
    struct pool pool = { .batch = batch,
                         .most = batch->count > 1 ? most_helpers() : 0,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .moved = PTHREAD_COND_INITIALIZER };
    own_pool = &pool;
    do
        hl_recruit_helpers();
    while (do_piece(&pool));
    own_pool = outer;
    int waits = pool.started > 0;
    helpers_at_work -= waits;
    while (pool.started)
        pthread_join(pool.helpers[--pool.started], NULL);
    helpers_at_work += waits;
    return !pool.failed;
}

struct hl_errand {
    pthread_t thread;
    void (*work)(void *context);
    void *context;
};

static void *run_errand(void *context)
{
    struct hl_errand *errand = context;
    errand->work(errand->context);
    helpers_at_work--;
    return NULL;
}

struct hl_errand *hl_start_errand(void (*work)(void *context), void *context)
{
    struct hl_errand *errand = HL_NEW(struct hl_errand, 1);
    *errand = (struct hl_errand){ .work = work, .context = context };
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    /* It is worth a thread even on one core. */
    bool started = !has_few_addresses() &&
                   start_helper(&errand->thread, run_errand, errand, HL_MOST_THREADS - 1);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started)
        free(errand);
    return started ? errand : NULL;
}

bool hl_await_errand(struct hl_errand *errand, double seconds)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    double ahead = isinf(seconds) ? 0 : (double)until.tv_nsec / 1e9 + seconds;
    until.tv_sec += (time_t)ahead;
    until.tv_nsec = (long)(1e9 * (ahead - floor(ahead)));
    if (isinf(seconds) ? pthread_join(errand->thread, NULL)
                       : pthread_timedjoin_np(errand->thread, NULL, &until))
        return false;
    free(errand);
    return true;
}
