/* Inputs that are read side by side give what they give one by one. `make test-threads` runs this
 * under ThreadSanitizer. */
#include "hotloop/base/pool.h"
#include "hotloop/binary/namer.h"
#include "hotloop/report/report.h"
#include "support/fixture.h"
#include "support/imaginary.h"
#include "support/perf_file.h"

#include <stdatomic.h>
#include <sys/stat.h>

#define RECORDED "testdata/programs/recorded"

typedef HL_VEC(struct hl_input_path) input_list;

static const struct shape shape = {
    .functions = 60, .modules = 4, .threads = 3, .stacks = 90, .depth = 4, .nesting = 2
};

static void add_copies(input_list *inputs, const char *path, int copies)
{
    while (copies--)
        HL_PUSH(inputs, (struct hl_input_path){ .path = path });
}

/* Under every grouping. Free the result. */
static char *reports_of(struct hl_study *study)
{
    char *text = NULL;
    size_t size;
    struct hl_output output = { .file = open_memstream(&text, &size) };
    for (enum hl_grouping grouping = 0; grouping < HL_GROUPINGS; grouping++) {
        struct hl_view_options options = { .has_grouping = true, .grouping = grouping };
        struct hl_view view;
        struct hl_error err;
        assert_true(hl_view_init(&view, study, &options, &err));
        hl_report_text(&view, &output);
        hl_report_json(&view, &output);
        hl_report_summary(&view, &output, false);
        hl_view_free(&view);
    }
    assert_int_equal(fclose(output.file), 0);
    return text;
}

static void load_one_by_one(struct fixture *fixture, const input_list *inputs)
{
    HL_EACH (const struct hl_input_path, input, inputs)
        assert_true(hl_load(&fixture->study, input->path, &fixture->options, &fixture->err));
    while (hl_study_step(&fixture->study, HL_NEED_NAMES))
        continue;
}

/* The second study has its names numbered backwards, which no timing of threads could outdo. */
static void expect_same_together(struct fixture *fixture, input_list *inputs)
{
    load_one_by_one(fixture, inputs);
    char *expected = reports_of(&fixture->study);
    for (int backwards = 0; backwards < 2; backwards++) {
        struct hl_study study = { 0 };
        struct hl_load_options options = { fixture->options.symfs, .spares = hl_spares_new() };
        for (size_t name = hl_names_count(&fixture->study.names); backwards && --name;)
            hl_intern(&study.names, hl_name_str(&fixture->study.names, (hl_name)name));
        assert_true(hl_load_inputs(&study, inputs->at, inputs->count, &options, &fixture->err));
        hl_study_complete(&study, HL_NEED_NAMES);
        char *got = reports_of(&study);
        size_t same = 0;
        while (got[same] && got[same] == expected[same])
            same++;
        if (got[same] != expected[same])
            fail_msg("got\n%.400s\nnot\n%.400s", got + same, expected + same);
        free(got);
        hl_study_free(&study);
        hl_spares_free(options.spares);
    }
    free(expected);
    HL_VEC_FREE(inputs);
}

static void inputs_of_every_format_give_the_same_reports_together(void **state)
{
    struct fixture *fixture = *state;
    input_list inputs = { 0 };
    for (size_t i = 0; i < IMAGINARY_FORMATS; i++)
        add_copies(&inputs, imaginary_input(&fixture->scratch, imaginary_formats[i].name, shape, i),
                   2);
    expect_same_together(fixture, &inputs);
}

static void recordings_of_one_binary_give_the_same_reports_together(void **state)
{
    struct fixture *fixture = *state;
    input_list inputs = { 0 };
    fixture->options.symfs = RECORDED;
    add_copies(&inputs, RECORDED "/perf.data", 8);
    add_copies(&inputs, "testdata/demo/gcc.hlp", 1);
    add_copies(&inputs, "testdata/demo/clang.hlp", 1);
    expect_same_together(fixture, &inputs);
}

/* Each round runs another program at the same addresses. Its mapping is in the second CPU's buffer,
 * and so comes after half of its samples. */
static void a_long_recording_that_threads_share_keeps_its_order(void **state)
{
    enum { ROUNDS = 90, SAMPLES = 500 };
    static const char *const programs[] = { "/a", "/b", "/c" };
    struct perf_file file = clock_file(0);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t start = (1 + round * (SAMPLES + 1)) * MILLISECOND;
        for (uint32_t cpu = 0; cpu < 2; cpu++) {
            file.now = start;
            if (cpu)
                add_mmap(&file, 1, 0x1000, 0x1000, 0, programs[round % 3]);
            file.now = start + MILLISECOND / 2;
            for (uint64_t i = 0; i < SAMPLES; i++)
                add_sample(&file, .ip = 0x1001 + i % 7, .tid = 1 + cpu, .period = 1 + round % 3);
        }
        if (round % 40 == 0)
            add_record(&file, 73 /* one of perf's own, which no thread may be at work beside */, 0,
                       WORDS(0));
        end_round(&file);
    }
    const struct hl_profile *profile = given_file(*state, &file);

    assert_true(count_in(profile, "a") == 1 * 2 * SAMPLES * ROUNDS / 3.0);
    assert_true(count_in(profile, "b") == 2 * 2 * SAMPLES * ROUNDS / 3.0);
    assert_true(count_in(profile, "c") == 3 * 2 * SAMPLES * ROUNDS / 3.0);
}

/* Each address is sampled by two processes that map one file apart, the test's own, and counts as
 * much as its offset. */
static void many_addresses_of_a_long_recording_keep_their_own_counts(void **state)
{
    enum { ADDRESSES = 30011, STRIDE = 7919, START = 1 << 20, ROUND = 1000 };
    char *path = realpath("/proc/self/exe", NULL);
    struct perf_file file = clock_file(0);
    for (int pid = 1; pid <= 2; pid++)
        add_mmap(&file, pid, (uint64_t)pid * START, START, 0, path);
    for (uint32_t i = 0; i < 2 * ADDRESSES; i++) {
        uint32_t offset = 1 + i * STRIDE % ADDRESSES, pid = 1 + i % 2;
        add_sample(&file, .ip = pid * START + offset, .pid = pid, .period = offset);
        if (i % ROUND == 0)
            end_round(&file);
    }
    const struct hl_profile *profile = given_file(*state, &file);

    double *counts = HL_NEW(double, ADDRESSES + 1);
    HL_EACH (const struct hl_cost, cost, &profile->events.at[0].costs)
        counts[profile->sites.at[cost->site].offset] += cost->weight.count;
    assert_int_equal(profile->sites.count, ADDRESSES);
    for (uint32_t offset = 1; offset <= ADDRESSES; offset++)
        assert_true(counts[offset] == 2.0 * offset);
    free(counts);
    free(path);
}

static void repeats_join_the_run_that_names_them(void **state)
{
    struct fixture *fixture = *state;
    const char *path = scratch_write(&fixture->scratch, "stacks", HL_STR("main;f 1\n"));
    const char *old = "old", *new = "new";
    const struct hl_input_path inputs[] = { { path, old },  { path, old }, { path, old },
                                            { path, NULL }, { path, new }, { path, new } };
    assert_true(hl_load_inputs(&fixture->study, inputs, HL_COUNT_OF(inputs), NULL, &fixture->err));
    assert_int_equal(fixture->study.runs.count, 3);
    assert_text(hl_run_label(&fixture->study, 0), "old");
    assert_int_equal(fixture->study.runs.at[0].profile_count, 3);
    assert_text(hl_run_label(&fixture->study, 1), "stacks");
    assert_text(hl_run_label(&fixture->study, 2), "new");
    assert_int_equal(fixture->study.runs.at[2].profile_count, 2);
}

/* Opening the FIFO would never return. */
static void the_first_bad_input_is_named_and_no_pipe_after_it_is_waited_for(void **state)
{
    struct fixture *fixture = *state;
    struct scratch *scratch = &fixture->scratch;
    struct hl_buf stacks = { 0 };
    for (int i = 0; i < 20000; i++)
        hl_buf_printf(&stacks, "main;function_%d 1\n", i);
    const char *good = scratch_write(scratch, "good", hl_buf_str(&stacks));
    hl_buf_repeat(&stacks, "x", HL_LONGEST_NAME + 1);
    hl_buf_puts(&stacks, " 1\n");
    const struct hl_input_path inputs[] = {
        { .path = good },
        { .path = scratch_write(scratch, "long", hl_buf_str(&stacks)) },
        { .path = scratch_path(scratch, "fifo") },
        { .path = scratch_write(scratch, "empty", HL_STR("")) },
        { .path = good },
    };
    hl_buf_free(&stacks);
    assert_int_equal(mkfifo(inputs[2].path, S_IRWXU), 0);
    assert_false(hl_load_inputs(&fixture->study, inputs, HL_COUNT_OF(inputs), NULL, &fixture->err));
    assert_contains(fixture->err.text, "/long: a name is longer than the limit");
    assert_int_equal(fixture->study.profiles.count, 1);
}

enum { OUTER = 20, INNER = 50 };

struct nest {
    atomic_int at_work;
    atomic_bool too_many;
    struct hl_names names;
    size_t next; /* that the taker expects */
};

static void name_piece(void *context, size_t index, void *result)
{
    struct nest *nest = context;
    if (++nest->at_work > HL_MOST_THREADS)
        nest->too_many = true;
    *(hl_name *)result = hl_internf(&nest->names, "name %zu", index);
    nest->at_work--;
}

static void run_inner_batch(void *context, size_t index, void *result)
{
    hl_run_batch(&(struct hl_batch){ INNER, sizeof(hl_name), name_piece, .context = context });
    *(size_t *)result = index;
}

static bool take_in_order(void *context, size_t index, void *result)
{
    struct nest *nest = context;
    return index == *(size_t *)result && index == nest->next++;
}

static void batches_within_batches_keep_their_order_and_share_threads_and_names(void **state)
{
    (void)state;
    struct nest nest = { 0 };
    assert_true(hl_run_batch(&(struct hl_batch){ OUTER, sizeof(size_t), run_inner_batch,
                                                 take_in_order, .context = &nest }));
    assert_int_equal(nest.next, OUTER);
    assert_false(nest.too_many);
    assert_int_equal(hl_names_count(&nest.names), 1 + INNER);
    hl_names_free(&nest.names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(inputs_of_every_format_give_the_same_reports_together),
        FIXTURE_TEST(recordings_of_one_binary_give_the_same_reports_together),
        FIXTURE_TEST(a_long_recording_that_threads_share_keeps_its_order),
        FIXTURE_TEST(many_addresses_of_a_long_recording_keep_their_own_counts),
        FIXTURE_TEST(repeats_join_the_run_that_names_them),
        FIXTURE_TEST(the_first_bad_input_is_named_and_no_pipe_after_it_is_waited_for),
        cmocka_unit_test(batches_within_batches_keep_their_order_and_share_threads_and_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
