/* Does independent pieces of work on a few threads, and hands their results over in order. */
#ifndef HOTLOOP_BASE_POOL_H
#define HOTLOOP_BASE_POOL_H

#include <stdbool.h>
#include <stddef.h>

/* Of the whole process, the caller's included, even where one batch runs within another. A login
 * node is shared. */
enum { HL_MOST_THREADS = 4 };

struct hl_batch {
    size_t count;       /* of pieces */
    size_t result_size; /* in bytes. Only a few results exist at a time */
    /* Works on one piece, beside others. `result` starts as zeros. */
    void (*make)(void *context, size_t index, void *result);
    /* May be NULL. Gets one result at a time, in order, on any of the threads. After it has
     * returned false, it gets no more and no further piece is begun. */
    bool (*take)(void *context, size_t index, void *result);
    /* May be NULL. Releases what a result holds, whether or not it was taken. */
    void (*release)(void *result);
    void *context;
};

/* Returns when all of its threads have ended, and says whether every result was taken. A batch of
 * one piece starts no thread. */
bool hl_run_batch(const struct hl_batch *batch);

/* Cores can come free as other batches end. A batch takes them between its pieces, and whenever a
 * long piece calls this. */
void hl_recruit_helpers(void);

/* Work that goes on beside the caller's, on one of the same few threads. It gets no signal from
 * outside. NULL if no thread is free: the work is then not begun. */
struct hl_errand *hl_start_errand(void (*work)(void *context), void *context);
/* Waits for at most `seconds`, which may be infinite. Once it has returned true, the errand is done
 * and gone. */
bool hl_await_errand(struct hl_errand *errand, double seconds);

#endif
