/* Which module, offset, thread and callers a sample gets. */
#include "support/perf_file.h"

#define KERNEL PERF_RECORD_MISC_KERNEL
#define TEXT UINT64_C(0xffffffff81000000)

static void assert_stacks(struct fixture *fixture, struct perf_file *file, const char *stacks)
{
    assert_string_equal(stacks_of(fixture, given_file(fixture, file)), stacks);
}

static struct perf_file with_app(uint64_t more_fields)
{
    struct perf_file file = clock_file(more_fields);
    add_comm(&file, 1, 1, "app", true);
    add_mmap(&file, 1, 0x1000, 0x1000, 0, "/none/app");
    return file;
}

static void a_new_mapping_replaces_only_what_it_overlaps(void **state)
{
    struct perf_file file = clock_file(0);
    add_mmap(&file, 1, 0x1000, 0x3000, 0x50000, "/none/old.so");
    add_sample(&file, .ip = 0x2010);
    add_mmap(&file, 1, 0x2000, 0x1000, 0x700, "/none/new.so");
    add_sample(&file, .ip = 0x1fff);
    add_sample(&file, .ip = 0x2010);
    add_sample(&file, .ip = 0x3000);
    add_sample(&file, .ip = 0x4000);
    assert_stacks(*state, &file, "old.so+51010\nold.so+50fff\nnew.so+710\nold.so+52000\n+0\n");
}

static void a_mapping_from_another_cpu_can_be_written_a_round_late(void **state)
{
    struct perf_file file = clock_file(0);
    file.now = 20 * MILLISECOND;
    add_sample(&file, .ip = 0x1020);
    end_round(&file);
    file.now = 10 * MILLISECOND;
    add_mmap(&file, 1, 0x1000, 0x1000, 0, "/none/app");
    add_sample(&file, .ip = 0x1010);
    end_round(&file);
    assert_stacks(*state, &file, "app+10\napp+20\n");
}

static void a_forked_process_starts_with_a_copy_of_its_parents_mappings(void **state)
{
    struct perf_file file = with_app(0);
    add_task(&file, PERF_RECORD_FORK, 2, 2, 1);
    add_sample(&file, .pid = 2, .ip = 0x1001);
    add_mmap(&file, 2, 0x1000, 0x1000, 0, "/none/own.so");
    add_sample(&file, .pid = 2, .ip = 0x1002);
    add_sample(&file, .pid = 1, .ip = 0x1002);
    assert_stacks(*state, &file, "app+1\nown.so+2\napp+2\n");
}

static void a_fork_that_perf_made_up_leaves_the_mappings_alone(void **state)
{
    struct perf_file file = clock_file(0);
    file.now = 0;
    add_mmap(&file, 2, 0x1000, 0x1000, 0, "/none/running");
    file.now = 0;
    add_task(&file, PERF_RECORD_FORK, 2, 2, 1);
    add_sample(&file, .pid = 2, .ip = 0x1001);
    assert_stacks(*state, &file, "running+1\n");
}

static void mappings_outlast_an_exit_but_not_an_exec_or_a_reused_pid(void **state)
{
    struct perf_file file = with_app(0);
    add_task(&file, PERF_RECORD_FORK, 2, 2, 1);
    add_comm(&file, 2, 2, "other", true);
    add_sample(&file, .pid = 2, .ip = 0x1001);
    add_task(&file, PERF_RECORD_EXIT, 1, 1, 9);
    add_sample(&file, .ip = 0x1002);
    add_task(&file, PERF_RECORD_FORK, 1, 1, 2);
    add_sample(&file, .ip = 0x1002);
    assert_stacks(*state, &file, "+0\napp+2\n+0\n");
}

static void kernel_jit_and_guest_code_have_modules_of_their_own(void **state)
{
    struct perf_file file = with_app(0);
    add_mmap(&file, -1, TEXT, 0x100000, TEXT, "[kernel.kallsyms]_text");
    add_mmap(&file, -1, TEXT + 0x200000, 0x1000, 0, "/none/lustre.ko");
    add_mmap(&file, 1, 0x7000, 0x1000, 0x7000, "//anon");
    add_mmap(&file, 1, 0x9000, 0x1000, 0x9000, "[vdso]");
    add_sample(&file, .ip = TEXT + 1, .mode = KERNEL);
    add_sample(&file, .ip = TEXT + 0x200002, .mode = KERNEL);
    add_sample(&file, .ip = 0x7003);
    add_sample(&file, .ip = 0x9004);
    add_sample(&file, .ip = 0x1005, .mode = PERF_RECORD_MISC_GUEST_USER);
    assert_stacks(*state, &file,
                  "[kernel]+ffffffff81000001\nlustre.ko+ffffffff81200002\nperf-1.map+7003\n"
                  "[vdso]+4\n[guest]+0\n");
}

static void the_program_is_what_an_exec_maps_first_whatever_its_name(void **state)
{
    struct perf_file file = clock_file(0);
    add_comm(&file, 1, 1, "solver.so", true);
    add_mmap(&file, 1, 0x1000, 0x1000, 0, "/none/solver.so");
    add_mmap(&file, 1, 0x2000, 0x1000, 0, "/none/plugin");
    add_sample(&file, .ip = 0x1001);
    add_sample(&file, .ip = 0x2001);
    const struct hl_profile *profile = given_file(*state, &file);
    assert_true(module_named(profile, "solver.so")->is_program);
    assert_false(module_named(profile, "plugin")->is_program);
}

static const char *build_id_of(const struct hl_profile *profile, const char *module)
{
    return hl_name_text(profile->names, module_named(profile, module)->build_id);
}

static void build_ids_come_from_the_list_with_or_without_their_size(void **state)
{
    struct perf_file file = with_app(0);
    list_build_id(&file, "/none/app", HL_STR("\x12\x34\0\0\0\0\0\0"), true);
    list_build_id(&file, "[kernel.kallsyms]", HL_STR("\xab\xcd\xef\x01\x02\x03\x04\0"), false);
    add_sample(&file, .ip = 0x1001);
    add_sample(&file, .ip = TEXT, .mode = KERNEL);
    const struct hl_profile *profile = given_file(*state, &file);
    assert_string_equal(build_id_of(profile, "app"), "1234000000000000");
    assert_string_equal(build_id_of(profile, "[kernel]"), "abcdef0102030400");
}

static void a_program_that_is_rebuilt_during_the_recording_is_two_modules(void **state)
{
    struct perf_file file = clock_file(0);
    add_mmap_with_id(&file, 0x1000, HL_STR("\xaa\xaa"), "/none/app");
    add_sample(&file, .ip = 0x1001);
    add_mmap_with_id(&file, 0x1000, HL_STR("\xbb\xbb"), "/none/app");
    add_sample(&file, .ip = 0x1001);
    const struct hl_profile *profile = given_file(*state, &file);
    assert_int_equal(profile->modules.count, 2);
    assert_string_equal(hl_name_text(profile->names, profile->modules.at[0].build_id), "aaaa");
    assert_string_equal(hl_name_text(profile->names, profile->modules.at[1].build_id), "bbbb");
}

static void a_thread_has_its_parents_command_until_it_takes_its_own(void **state)
{
    struct perf_file file = with_app(0);
    add_task(&file, PERF_RECORD_FORK, 1, 5, 1);
    add_sample(&file, .tid = 5, .ip = 0x1001);
    add_comm(&file, 1, 5, "worker", false);
    add_sample(&file, .tid = 5, .ip = 0x1001);
    const struct hl_profile *profile = given_file(*state, &file);
    assert_int_equal(profile->threads.count, 2);
    assert_string_equal(hl_name_text(profile->names, profile->threads.at[0].command), "app");
    assert_string_equal(hl_name_text(profile->names, profile->threads.at[1].command), "worker");
    assert_near(figure_of(profile, module_named(profile, "app")->unnamed, HL_THREADS), 1, 0);
}

static void the_idle_tasks_of_two_cpus_are_two_threads(void **state)
{
    struct perf_file file = clock_file(PERF_SAMPLE_CPU);
    for (uint32_t cpu = 0; cpu < 2; cpu++)
        add_sample(&file, .idle = true, .cpu = cpu, .mode = KERNEL, .ip = 1, .period = MILLISECOND);
    const struct hl_profile *profile = given_file(*state, &file);
    assert_near(figure_of(profile, profile->sites.at[0].node, HL_MAX_TIME), 0.001, 1e-12);
}

static void a_caller_is_the_byte_before_its_return_address(void **state)
{
    struct perf_file file = with_app(PERF_SAMPLE_CALLCHAIN);
    add_sample(&file, .ip = 0x1010, .tail = WORDS(4, PERF_CONTEXT_USER, 0x1010, 0x1200, 0x1300));
    add_sample(&file, .ip = 0x1020, .tail = WORDS(4, PERF_CONTEXT_USER, 0x1020, 0x1400, 0x1300));
    add_sample(&file, .ip = 0x1030, .tail = WORDS(0));
    const struct hl_profile *profile = given_file(*state, &file);
    assert_string_equal(stacks_of(*state, profile),
                        "app+10 < app+1ff < app+2ff\napp+20 < app+3ff < app+2ff\napp+30\n");
    assert_true(profile->events.at[0].has_stacks);
}

static void user_code_that_entered_the_kernel_is_at_its_own_address(void **state)
{
    struct perf_file file = with_app(PERF_SAMPLE_CALLCHAIN);
    add_sample(&file, .ip = 0x50, .mode = KERNEL,
               .tail =
                   WORDS(6, PERF_CONTEXT_KERNEL, 0x50, 0x60, PERF_CONTEXT_USER, 0x1100, 0x1200));
    add_sample(&file, .ip = 0x50, .mode = KERNEL, .tail = WORDS(2, PERF_CONTEXT_USER, 0x1100));
    assert_stacks(*state, &file,
                  "[kernel]+50 < [kernel]+5f < app+100 < app+1ff\n[kernel]+50 < app+100\n");
}

static void junk_at_the_end_of_a_chain_is_dropped(void **state)
{
    struct perf_file file = with_app(PERF_SAMPLE_CALLCHAIN);
    add_sample(&file, .ip = 0x1010,
               .tail = WORDS(7, PERF_CONTEXT_USER, 0x1010, 0x77, 0x88, 0x1200, 0x99, 0));
    assert_stacks(*state, &file, "app+10 < +0 < app+1ff\n");
}

static void the_same_chain_means_other_code_after_a_new_mapping(void **state)
{
    struct perf_file file = with_app(PERF_SAMPLE_CALLCHAIN);
    add_sample(&file, .ip = 0x1010, .tail = WORDS(3, PERF_CONTEXT_USER, 0x1010, 0x1200));
    add_mmap(&file, 1, 0x1000, 0x1000, 0, "/none/new.so");
    add_sample(&file, .ip = 0x1010, .tail = WORDS(3, PERF_CONTEXT_USER, 0x1010, 0x1200));
    assert_stacks(*state, &file, "app+10 < app+1ff\nnew.so+10 < new.so+1ff\n");
}

static void chains_without_user_code_give_no_total_coverage(void **state)
{
    struct perf_file file = with_app(PERF_SAMPLE_CALLCHAIN);
    file.attrs[0].exclude_callchain_user = 1;
    add_sample(&file, .ip = 0x50, .mode = KERNEL,
               .tail = WORDS(3, PERF_CONTEXT_KERNEL, 0x50, 0x60));
    const struct hl_profile *profile = given_file(*state, &file);
    assert_unknown(figure_of(profile, profile->sites.at[0].node, HL_TOTAL_COVERAGE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_new_mapping_replaces_only_what_it_overlaps),
        FIXTURE_TEST(a_mapping_from_another_cpu_can_be_written_a_round_late),
        FIXTURE_TEST(a_forked_process_starts_with_a_copy_of_its_parents_mappings),
        FIXTURE_TEST(a_fork_that_perf_made_up_leaves_the_mappings_alone),
        FIXTURE_TEST(mappings_outlast_an_exit_but_not_an_exec_or_a_reused_pid),
        FIXTURE_TEST(kernel_jit_and_guest_code_have_modules_of_their_own),
        FIXTURE_TEST(the_program_is_what_an_exec_maps_first_whatever_its_name),
        FIXTURE_TEST(build_ids_come_from_the_list_with_or_without_their_size),
        FIXTURE_TEST(a_program_that_is_rebuilt_during_the_recording_is_two_modules),
        FIXTURE_TEST(a_thread_has_its_parents_command_until_it_takes_its_own),
        FIXTURE_TEST(the_idle_tasks_of_two_cpus_are_two_threads),
        FIXTURE_TEST(a_caller_is_the_byte_before_its_return_address),
        FIXTURE_TEST(user_code_that_entered_the_kernel_is_at_its_own_address),
        FIXTURE_TEST(junk_at_the_end_of_a_chain_is_dropped),
        FIXTURE_TEST(the_same_chain_means_other_code_after_a_new_mapping),
        FIXTURE_TEST(chains_without_user_code_give_no_total_coverage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
