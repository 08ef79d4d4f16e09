/* From a recording of many long loops to the advice on each. */
#include "hotloop/analysis/advice.h"
#include "support/bench.h"
#include "support/files.h"

enum { LOOPS = 40, STATEMENTS = 200 };

static void write_program(struct scratch *scratch)
{
    struct hl_buf text = { 0 };
    hl_buf_puts(&text, "volatile double cells[999]; volatile int at[999];\nint main(void)\n{\n");
    for (int loop = 0; loop < LOOPS; loop++) {
        hl_buf_puts(&text, "    for (int i = 0; i < 50000; i++) {\n");
        for (int i = 0; i < STATEMENTS; i++)
            hl_buf_printf(&text, "        cells[%d] = cells[at[i %% 512 + %d]] * 0.5 + 1;\n", i + 1,
                          i);
        hl_buf_puts(&text, "    }\n");
    }
    hl_buf_puts(&text, "}\n");
    scratch_write(scratch, "work.c", hl_buf_str(&text));
    hl_buf_free(&text);
}

struct job {
    const char *path;
    double loops, instructions;
};

static void advise_on_all(void *context)
{
    struct job *job = context;
    struct hl_study study = { 0 };
    struct hl_tree tree = { 0 };
    struct hl_groups groups;
    bench_load(&study, job->path);
    hl_tree_build(&tree, &study, &(struct hl_query){ 0 });
    hl_groups_make(&groups, &tree, HL_BY_NOTHING);
    job->loops = job->instructions = 0;
    for (hl_row_id row = 0; row < tree.rows.count; row++) {
        struct hl_advice advice = hl_advise(&groups, row, 0);
        job->loops += advice.iteration != NULL;
        job->instructions += advice.iteration ? advice.iteration->of[HL_INSTRUCTIONS] : 0;
    }
    hl_groups_free(&groups);
    hl_tree_free(&tree);
    hl_study_free(&study);
}

int main(void)
{
    struct scratch scratch = { 0 };
    write_program(&scratch);
    struct outcome made = run_shell(&scratch,
                                    "cd %s && gcc -O1 -g work.c -o work && "
                                    "perf record -q -N -e cpu-clock:u -o perf.data ./work",
                                    scratch_path(&scratch, ""));
    if (made.status == 0) {
        struct job job = { .path = scratch_path(&scratch, "perf.data") };
        double seconds = bench_best(5, advise_on_all, &job);
        bench_title("Advice on %.0f loops of %.0f instructions", job.loops,
                    job.instructions / job.loops);
        bench_line("a loop, with loading and naming it", "under 5 ms", "%.2f ms",
                   1e3 * seconds / job.loops);
    } else {
        bench_title("Advice: skipped, since gcc or perf record does not work here");
    }
    scratch_free(&scratch);
    return 0;
}
