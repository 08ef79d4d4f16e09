#include "read/perf_data/tasks.h"

static uint32_t process_number(struct perf_tasks *tasks, uint32_t pid)
{
    uint32_t *number = hl_map_slot(&tasks->by_pid, pid);
    if (*number == HL_NONE) {
        *number = (uint32_t)tasks->processes.count;
        HL_PUSH(&tasks->processes, (struct perf_process){ 0 });
    }
    return *number;
}

struct perf_process *hl_perf_process(struct perf_tasks *tasks, uint32_t pid)
{
    uint32_t number = process_number(tasks, pid);
    return &tasks->processes.at[number];
}

struct perf_task *hl_perf_task(struct perf_tasks *tasks, uint32_t pid, uint32_t tid)
{
    struct hl_probe probe = hl_index_probe(&tasks->by_tid, hl_hash(0, hl_pair(pid, tid)));
    uint32_t id;
    while (hl_index_next(&tasks->by_tid, &probe, &id)) {
        if (tasks->all.at[id].tid == tid && tasks->all.at[id].pid == pid)
            return &tasks->all.at[id];
    }
    hl_index_add(&tasks->by_tid, probe, (uint32_t)tasks->all.count);
    struct perf_task task = { pid, tid, process_number(tasks, pid), 0, HL_NONE };
    HL_PUSH(&tasks->all, task);
    return &HL_LAST(&tasks->all);
}

void hl_perf_rename(struct perf_tasks *tasks, uint32_t pid, uint32_t tid, hl_name command)
{
    struct perf_task *task = hl_perf_task(tasks, pid, tid);
    task->command = command;
    task->thread = HL_NONE;
}

void hl_perf_fork(struct perf_tasks *tasks, struct hl_thread child, struct hl_thread parent)
{
    hl_name command = hl_perf_task(tasks, parent.pid, parent.tid)->command;
    hl_perf_rename(tasks, child.pid, child.tid, command);
    if (child.pid == parent.pid)
        return;
    struct perf_process from = *hl_perf_process(tasks, parent.pid);
    struct perf_process *to = hl_perf_process(tasks, child.pid);
    hl_perf_space_assign(&to->space, from.space);
    to->program = from.program;
}

void hl_perf_exec(struct perf_tasks *tasks, uint32_t pid)
{
    struct perf_process *process = hl_perf_process(tasks, pid);
    hl_perf_space_assign(&process->space, NULL);
    process->program = PROGRAM_IS_NEXT;
}

void hl_perf_tasks_free(struct perf_tasks *tasks)
{
    HL_EACH (struct perf_process, process, &tasks->processes)
        hl_perf_space_assign(&process->space, NULL);
    HL_VEC_FREE(&tasks->all);
    HL_VEC_FREE(&tasks->processes);
    hl_index_free(&tasks->by_tid);
    hl_map_free(&tasks->by_pid);
}
