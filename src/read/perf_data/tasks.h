/* The threads and processes of a recording, as they are at the record being read. */
#ifndef HOTLOOP_SRC_READ_PERF_DATA_TASKS_H
#define HOTLOOP_SRC_READ_PERF_DATA_TASKS_H

#include "hotloop/model/builder.h"
#include "read/perf_data/space.h"

struct perf_process {
    struct perf_space *space;
    /* Whether its exec was seen, so that the first file it maps is known to be the program. */
    enum { PROGRAM_UNKNOWN, PROGRAM_IS_NEXT, PROGRAM_MAPPED } program;
};

struct perf_task {
    uint32_t pid, tid;
    uint32_t process;
    hl_name command;
    hl_thread_id thread; /* the profile's; HL_NONE until it is sampled under this command */
};

/* All zeros is empty. */
struct perf_tasks {
    HL_VEC(struct perf_task) all;
    HL_VEC(struct perf_process) processes;
    struct hl_index by_tid;
    struct hl_map by_pid;
};

/* These find or add. A pointer is valid until the next call of any function here. */
struct perf_process *hl_perf_process(struct perf_tasks *tasks, uint32_t pid);
struct perf_task *hl_perf_task(struct perf_tasks *tasks, uint32_t pid, uint32_t tid);

/* A new thread has its parent's name, and a new process its parent's address space. */
void hl_perf_fork(struct perf_tasks *tasks, struct hl_thread child, struct hl_thread parent);
void hl_perf_rename(struct perf_tasks *tasks, uint32_t pid, uint32_t tid, hl_name command);
void hl_perf_exec(struct perf_tasks *tasks, uint32_t pid);

void hl_perf_tasks_free(struct perf_tasks *tasks);

#endif
