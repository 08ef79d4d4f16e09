/* Which files names come from, and which they never come from. */
#include "hotloop/model/builder.h"
#include "support/programs.h"

#include <elfutils/version.h>
#include <time.h>

#define LIBRARY "gcc -O2 -g -shared -fPIC " PROGRAMS "plugin.c"
#define ANOTHER_BUILD "gcc -O1 -g -shared -fPIC " PROGRAMS "plugin.c"

/* A profile of the library $S/lib.so as it is now, not yet named. */
static struct hl_profile *given_library(struct fixture *fixture, const char *command)
{
    struct hl_profile *profile = begin_made_up(fixture);
    cover_section(profile, add_module(fixture, profile, build_program(fixture, "lib.so", command)),
                  ".text");
    return profile;
}

static const struct hl_node *find(const struct hl_profile *profile, const char *name)
{
    HL_EACH (const struct hl_node, node, &profile->nodes) {
        if (hl_str_is(hl_name_str(profile->names, node->name), name))
            return node;
    }
    return NULL;
}

static void check_complete(struct fixture *fixture, struct hl_profile *profile,
                           struct hl_origin origin)
{
    name_made_up(fixture, profile, origin);
    assert_string_equal(
        nest_of(fixture, profile, function_named(profile, "plugin_work"), PROGRAMS "plugin.c"),
        "plugin_loop");
    assert_non_null(find(profile, "hidden"));
}

static void check_nameless(struct fixture *fixture, struct hl_profile *profile,
                           struct hl_origin origin, const char *note)
{
    name_made_up(fixture, profile, origin);
    assert_int_equal(profile->nodes.count, 1);
    assert_int_equal(profile->notes.count, 1);
    assert_contains(notes_of(fixture, profile), note);
}

static const struct hl_origin here;

static void a_rebuilt_binary_gives_no_names(void **state)
{
    struct hl_profile *profile = given_library(*state, LIBRARY);
    build_program(*state, "lib.so", ANOTHER_BUILD);

    check_nameless(*state, profile, here,
                   "changed since the recording, so no names, for 100.0% of the cost: lib.so.");
}

static void perfs_cache_stands_in_for_a_rebuilt_binary(void **state)
{
    struct hl_profile *profile = given_library(*state, LIBRARY);
    const char *id = hl_name_text(profile->names, profile->modules.at[0].build_id);
    must_run(*state, "D=$S/cache/.build-id/%.2s/%s; mkdir -p $D; cp $S/lib.so $D/elf", id, id + 2);
    build_program(*state, "lib.so", ANOTHER_BUILD);

    check_complete(*state, profile, here);
}

static void symfs_has_binaries_under_their_whole_path_or_their_name(void **state)
{
    struct fixture *fixture = *state;
    struct hl_profile *profile = given_library(fixture, LIBRARY);
    must_run(fixture, "mkdir -p $S/root/$S; mv $S/lib.so $S/root/$S/");
    check_complete(fixture, profile,
                   (struct hl_origin){ .symfs = scratch_path(&fixture->scratch, "root") });

    profile = given_library(fixture, LIBRARY);
    must_run(fixture, "mkdir $S/flat; mv $S/lib.so $S/flat/");
    check_complete(fixture, profile,
                   (struct hl_origin){ .symfs = scratch_path(&fixture->scratch, "flat") });
}

static void a_pipe_in_place_of_a_binary_is_not_opened(void **state)
{
    struct hl_profile *profile = given_library(*state, LIBRARY);
    must_run(*state, "rm $S/lib.so; mkfifo $S/lib.so");

    check_nameless(*state, profile, here, "--symfs DIR");
}

static void without_a_build_id_a_binary_must_be_older_than_the_recording(void **state)
{
    struct hl_profile *profile = given_library(*state, LIBRARY);
    profile->modules.at[0].build_id = 0;
    check_nameless(*state, profile, (struct hl_origin){ .recorded_at = time(NULL) - 100 },
                   "changed");

    profile = given_library(*state, LIBRARY);
    profile->modules.at[0].build_id = 0;
    check_complete(*state, profile, (struct hl_origin){ .recorded_at = time(NULL) + 100 });
    assert_contains(notes_of(*state, profile), "No build id");
}

static void the_age_of_a_system_file_says_nothing_about_another_system(void **state)
{
    struct hl_profile *profile = begin_made_up(*state);
    cover_section(profile, hl_find_module(profile, HL_STR("/bin/sh")), ".init");
    struct hl_origin elsewhere = { .recorded_at = time(NULL),
                                   .kernel_release =
                                       hl_intern(profile->names, HL_STR("3.10.0-made-up")) };

    check_nameless(*state, profile, elsewhere, "not found");
}

#define SPLIT_OFF "cd $S; objcopy --only-keep-debug lib.so lib.debug; strip lib.so;"

static void a_debug_file_is_found_by_its_link_or_its_build_id(void **state)
{
    struct fixture *fixture = *state;
    struct hl_profile *profile = given_library(fixture, LIBRARY);
    must_run(fixture, SPLIT_OFF "objcopy --add-gnu-debuglink=lib.debug lib.so");
    check_complete(fixture, profile, here);

    profile = given_library(fixture, LIBRARY);
    const char *id = hl_name_text(profile->names, profile->modules.at[0].build_id);
    must_run(fixture,
             SPLIT_OFF "D=root/usr/lib/debug/.build-id/%.2s; mkdir -p $D; mv lib.debug $D/%s.debug",
             id, id + 2);
    check_complete(fixture, profile,
                   (struct hl_origin){ .symfs = scratch_path(&fixture->scratch, "root") });
}

static void a_debug_file_of_another_build_is_not_used(void **state)
{
    struct hl_profile *profile = given_library(*state, LIBRARY);
    must_run(*state, SPLIT_OFF "objcopy --add-gnu-debuglink=lib.debug lib.so");
    build_program(*state, "lib.debug", ANOTHER_BUILD);
    name_made_up(*state, profile, here);

    assert_int_equal(find(profile, "plugin_work")->file, 0);
    assert_contains(notes_of(*state, profile), "Compile with -g");
}

static void a_pipe_in_place_of_split_dwarf_is_not_opened(void **state)
{
    struct hl_profile *profile = given_library(*state, LIBRARY " -gsplit-dwarf");
    must_run(*state, "F=$(ls $S/*.dwo) && rm $F && mkfifo $F");

    check_complete(*state, profile, here);
}

static void missing_split_dwarf_is_told_of(void **state)
{
    struct hl_profile *profile = given_library(*state, LIBRARY " -gsplit-dwarf");
    must_run(*state, "rm $S/*.dwo");
    check_complete(*state, profile, here);
    assert_contains(notes_of(*state, profile), "No .dwo or .dwp file of this build");
}

static void a_package_of_split_dwarf_is_read_or_the_old_libdw_is_blamed(void **state)
{
    struct hl_profile *profile = given_library(*state, LIBRARY " -gdwarf-4 -gsplit-dwarf");
    must_run(*state, "cd $S; llvm-dwp *.dwo -o lib.so.dwp && rm *.dwo");
    check_complete(*state, profile, here);
    if (_ELFUTILS_PREREQ(0, 191))
        assert_non_null(
            strstr(hl_name_text(profile->names, find(profile, "hidden")->options), "GNU"));
    else
        assert_contains(notes_of(*state, profile), "elfutils 0.191 or later");
}

static struct hl_profile *given_dwz(struct fixture *fixture, const char *options)
{
    struct hl_profile *profile = given_library(fixture, LIBRARY);
    build_program(fixture, "other.so", ANOTHER_BUILD);
    must_run(fixture, "cd $S; rm -rf all; mkdir all; dwz %s -r -m all/common lib.so other.so",
             options);
    return profile;
}

static void a_relative_link_to_dwzs_file_starts_at_the_file_that_holds_it(void **state)
{
    struct fixture *fixture = *state;
    check_complete(fixture, given_dwz(fixture, ""), here);
    check_complete(fixture, given_dwz(fixture, "--dwarf-5"), here);

    struct hl_profile *profile = given_dwz(fixture, "");
    must_run(fixture,
             "mkdir $S/real $S/links; mv $S/all $S/lib.so $S/real; ln -s ../real/lib.so $S/links");
    check_complete(fixture, profile,
                   (struct hl_origin){ .symfs = scratch_path(&fixture->scratch, "links") });
}

static void without_dwzs_file_the_compiler_is_not_blamed(void **state)
{
    struct hl_profile *profile = given_dwz(*state, "");
    must_run(*state, "mv $S/other.so $S/all/common");
    name_made_up(*state, profile, here);

    assert_int_equal(find(profile, "plugin_work")->file, 0);
    assert_contains(notes_of(*state, profile), "common file (dwz) was not found");
}

static void debug_data_may_be_compressed_with_zstd(void **state)
{
    struct hl_profile *profile = given_library(*state, LIBRARY);
    if (must_run(*state, "objcopy --compress-debug-sections=zstd $S/lib.so || echo no")[0])
        does_not_apply("binutils before 2.40 have no zstd");
    check_complete(*state, profile, here);
}

static void debug_data_that_cannot_be_read_is_not_called_missing(void **state)
{
    struct hl_profile *profile = given_library(*state, LIBRARY " -gz");
    /* The section starts with the number of its compression. */
    must_run(*state, "AT=$(objdump -h $S/lib.so | awk '$2 == \".debug_info\" { print $6 }');"
                     "printf x | dd of=$S/lib.so bs=1 seek=$((0x$AT)) conv=notrunc");
    name_made_up(*state, profile, here);
    assert_contains(notes_of(*state, profile), "this libdw cannot read");
}

static void check_debug_data_past_the_limit(struct fixture *fixture, const char *compression)
{
    struct hl_profile *profile = given_library(fixture, LIBRARY);
    must_run(fixture,
             "cd $S && rm -f zeros && truncate -s 65M zeros && objcopy --update-section "
             ".debug_str=zeros lib.so && "
             "objcopy --compress-debug-sections=%s lib.so",
             compression);
    name_made_up(fixture, profile, here);
    assert_int_equal(find(profile, "plugin_work")->line, 0);
    assert_contains(notes_of(fixture, profile), "would inflate to over 100 times its file");
}

static void debug_data_that_inflates_too_far_is_left_out(void **state)
{
    check_debug_data_past_the_limit(*state, "zlib");
    check_debug_data_past_the_limit(*state, "zlib-gnu");
}

static struct hl_profile *given_mini_debug_info(struct fixture *fixture, const char *filter)
{
    struct hl_profile *profile = given_library(fixture, LIBRARY);
    must_run(fixture,
             "xz --version && cd $S && objcopy --only-keep-debug lib.so mini && "
             "objcopy -S --keep-symbol=hidden mini && xz < mini | %s > mini.xz && strip lib.so && "
             "objcopy --add-section .gnu_debugdata=mini.xz lib.so",
             filter);
    name_made_up(fixture, profile, here);
    return profile;
}

static void mini_debug_info_adds_to_the_exported_names(void **state)
{
    const struct hl_profile *profile = given_mini_debug_info(*state, "cat");
    assert_non_null(find(profile, "hidden"));
    assert_non_null(find(profile, "plugin_work"));

    profile = given_mini_debug_info(*state, "head -c 200");
    assert_null(find(profile, "hidden"));
    assert_non_null(find(profile, "plugin_work"));
}

static void a_name_ends_with_its_symbol_but_nameless_code_still_has_loops(void **state)
{
    struct hl_profile *profile = given_library(*state, LIBRARY " -s");
    name_made_up(*state, profile, here);
    const char *size = must_run(*state, "nm -DS $S/lib.so | awk '/plugin_work/ { print $2 }'");

    assert_near(figure_of(profile, function_named(profile, "plugin_work"), HL_COUNT),
                (double)strtoull(size, NULL, 16), 0);
    assert_null(find(profile, "hidden"));
    assert_string_equal(nest_of(*state, profile, profile->modules.at[0].unnamed, NULL), "loop");
}

static void check_stubs(struct fixture *fixture, const char *compiler, const char *section)
{
    must_run(fixture, "%s -Wl,--build-id " PROGRAMS "loops.c -o $S/program", compiler);
    struct hl_profile *profile = begin_made_up(fixture);
    cover_section(profile, add_module(fixture, profile, scratch_path(&fixture->scratch, "program")),
                  section);
    name_made_up(fixture, profile, here);
    assert_near(figure_of(profile, function_named(profile, "atoi@plt"), HL_COUNT), 16, 0);
    assert_near(figure_of(profile, function_named(profile, "printf@plt"), HL_COUNT), 16, 0);
}

static void stubs_are_named_after_what_they_call(void **state)
{
    check_stubs(*state, "gcc -fcf-protection=none", ".plt");
#ifdef __x86_64__
    check_stubs(*state, "gcc -fcf-protection -Wl,-z,ibtplt", ".plt.sec");
#endif
    must_run(*state, "ld.lld --version");
    check_stubs(*state, "clang --target=aarch64-linux-gnu -fuse-ld=lld -nostdlib -shared -fPIC",
                ".plt");
}

static const char *name_at(const struct hl_profile *profile, hl_site_id site)
{
    return hl_name_text(profile->names, profile->nodes.at[profile->sites.at[site].node].name);
}

static void jit_code_has_the_last_name_that_its_map_gives(void **state)
{
    struct fixture *fixture = *state;
    struct hl_profile *profile = begin_made_up(fixture);
    const char *map = scratch_write(&fixture->scratch, "perf-7.map",
                                    HL_STR("7f00 20 an older and longer name\n"
                                           "not a symbol\n"
                                           "0x7f00 0x10 LazyCompile:*f a.js:1\r\n"));
    hl_module_id module = hl_find_module(profile, hl_str_of(map));
    hl_site_id inside = add_cost(profile, module, 0x7f0f, 1),
               past = add_cost(profile, module, 0x7f10, 1);
    name_made_up(fixture, profile, here);

    assert_string_equal(name_at(profile, inside), "LazyCompile:*f a.js:1");
    assert_string_equal(name_at(profile, past), "");
}

static void a_jit_map_with_an_endless_line_is_left_out(void **state)
{
    struct fixture *fixture = *state;
    struct hl_profile *profile = begin_made_up(fixture);
    must_run(fixture,
             "mkdir $S/tmp; echo 10 8 early >$S/tmp/perf-7.map; truncate -s 2M $S/tmp/perf-7.map");
    add_cost(profile, hl_find_module(profile, HL_STR("/tmp/perf-7.map")), 0x10, 1);

    check_nameless(fixture, profile,
                   (struct hl_origin){ .symfs = scratch_path(&fixture->scratch, "") },
                   "longer than the limit of 1 MiB");
}

static void a_cached_kernel_is_moved_to_where_it_was_but_its_modules_are_unknown(void **state)
{
    struct fixture *fixture = *state;
    struct hl_profile *profile = begin_made_up(fixture);
    scratch_write(&fixture->scratch, "cache/.build-id/ab/cd/kallsyms",
                  HL_STR("ffffffff81000000 T _text\n"
                         "ffffffff81000100 T schedule\n"
                         "ffffffff81000200 D jiffies\n"
                         "ffffffffc0000000 t nfs_read\t[nfs]\n"));
    hl_module_id kernel = hl_find_module(profile, HL_STR("[kernel.kallsyms]"));
    profile->modules.at[kernel].build_id = hl_intern(profile->names, HL_STR("abcd"));
    hl_site_id code = add_cost(profile, kernel, 0xffffffff920001ff, 1);
    hl_site_id data = add_cost(profile, kernel, 0xffffffff92000200, 1);
    hl_site_id loaded =
        add_cost(profile, hl_find_module(profile, HL_STR("/lib/nfs.ko")), 0xffffffffc0000010, 2);
    name_made_up(fixture, profile,
                 (struct hl_origin){ .kernel_symbol = hl_intern(profile->names, HL_STR("_text")),
                                     .kernel_at = 0xffffffff92000000 });

    assert_string_equal(name_at(profile, code), "schedule");
    assert_string_equal(name_at(profile, data), "");
    assert_string_equal(name_at(profile, loaded), "");
    assert_contains(notes_of(fixture, profile), "for 50.0% of the cost: nfs.ko.");
}

static void another_kernel_gets_no_names_from_this_one(void **state)
{
    struct hl_profile *profile = begin_made_up(*state);
    hl_module_id kernel = hl_find_module(profile, HL_STR("[kernel.kallsyms]"));
    profile->modules.at[kernel].build_id = hl_intern(profile->names, HL_STR("abcd"));
    add_cost(profile, kernel, 0xffffffff81001000, 1);

    check_nameless(*state, profile,
                   (struct hl_origin){ .recorded_at = time(NULL),
                                       .kernel_symbol = hl_intern(profile->names, HL_STR("_text")),
                                       .kernel_at = 0xffffffff81000000 },
                   "recorded kernel");
}

static void many_missing_binaries_make_one_note_with_the_costliest(void **state)
{
    static const double costs[] = { 300, 0.5, 600, 99, 0.5 };
    struct hl_profile *profile = begin_made_up(*state);
    for (size_t i = 0; i < HL_COUNT_OF(costs); i++) {
        hl_name path = hl_internf(profile->names, "/no/such/lib%zu.so", i);
        add_cost(profile, hl_find_module(profile, hl_name_str(profile->names, path)), 1, costs[i]);
    }
    name_made_up(*state, profile, here);

    assert_int_equal(profile->notes.count, 1);
    assert_contains(
        notes_of(*state, profile),
        "for 100.0% of the cost: lib2.so (60.0%), lib0.so (30.0%), lib3.so (9.9%) and 2 more.");
}

static void a_small_shortfall_is_a_fact_but_no_note(void **state)
{
    struct hl_profile *profile = begin_made_up(*state);
    add_cost(profile, hl_find_module(profile, HL_STR("[heap]")), 1, 96);
    add_cost(profile, hl_find_module(profile, HL_STR("/no/such/lib.so")), 1, 4);
    name_made_up(*state, profile, here);

    assert_int_equal(profile->notes.count, 0);
    assert_contains(hl_name_text(profile->names, hl_profile_fact(profile, "missing binaries")),
                    "4.0% of the cost: lib.so.");
}

/* Its size and date stay, but it can no longer be inflated. */
#define SPOIL_DEBUG_DATA(file)                                                      \
    "cd $S; touch -r " file " date; at=$(readelf -SW " file " | "                   \
    "sed -n 's/.* .debug_info  *[A-Z]*  *[0-9a-f]* \\([0-9a-f]*\\).*/\\1/p'); "     \
    "dd if=/dev/zero of=" file " bs=1 count=99 seek=$((0x$at + 24)) conv=notrunc; " \
    "touch -r date " file

static void debug_data_that_was_slow_to_open_serves_the_next_profile(void **state)
{
    must_run(*state, "seq 30000 | sed 's/.*/int unused&;/' > $S/many.c");
    struct hl_profile *first = given_library(*state, LIBRARY " -gz $S/many.c");
    struct hl_profile *second = begin_made_up(*state);
    struct hl_origin origin = { .spares = hl_spares_new() };
    cover_section(second,
                  add_module(*state, second, hl_name_text(first->names, first->modules.at[0].path)),
                  ".text");
    check_complete(*state, first, origin);
    must_run(*state, SPOIL_DEBUG_DATA("lib.so"));

    check_complete(*state, second, origin);
    hl_spares_free(origin.spares);
}

/* An empty unit of 9 MB makes it large. The first profile is freed before its lines arrive. */
static void large_debug_data_arrives_in_steps_or_is_abandoned(void **state)
{
    must_run(*state,
             "echo '.section .debug_info; .long 9000000; .short 4; .zero 8999998' >$S/pad.s");
    struct hl_profile *first = given_library(*state, LIBRARY " -gz -Wl,-z,noexecstack $S/pad.s");
    struct hl_profile *second = begin_made_up(*state);
    cover_section(second,
                  add_module(*state, second, hl_name_text(first->names, first->modules.at[0].path)),
                  ".text");
    hl_name_sites(first, &here);
    assert_int_equal(find(first, "plugin_work")->line, 0);
    assert_true(hl_profile_step(first, HL_NEED_NAMES));

    check_complete(*state, second, here);
}

/* The padding makes one library large, and the rest of it too cheap to have lines at once. */
static void a_large_program_that_is_alone_gets_its_lines_last(void **state)
{
    struct fixture *fixture = *state;
    must_run(fixture, "echo 'void pad(void) { asm(\".fill 100000, 1, 0\"); }' >$S/pad.c");
    must_run(fixture, "seq 30000 | sed 's/.*/int unused&;/' >$S/small.c; "
                      "echo 'int small(int x) { return x + 1; }' >>$S/small.c");
    struct hl_profile *profile = given_library(fixture, LIBRARY " $S/pad.c");
    const char *small = build_program(fixture, "small.so", "gcc -g -gz -shared -fPIC $S/small.c");
    cover_section(profile, add_module(fixture, profile, small), ".text");
    struct hl_origin origin = { .spares = hl_spares_new(), .is_alone = true };
    hl_name_sites(profile, &origin);

    while (!find(profile, "small") || !find(profile, "small")->line)
        assert_true(hl_profile_step(profile, HL_NEED_NAMES));
    assert_int_equal(find(profile, "plugin_work")->line, 0);
    assert_true(hl_study_complete(&fixture->study, HL_NEED_NAMES));
    assert_int_not_equal(find(profile, "plugin_work")->line, 0);

    /* The other library's debug data was freed to make room, so it would have to be read again. */
    struct hl_profile *second = begin_made_up(fixture);
    cover_section(second, add_module(fixture, second, small), ".text");
    must_run(fixture, SPOIL_DEBUG_DATA("small.so"));
    hl_name_sites(second, &origin);
    assert_true(hl_study_complete(&fixture->study, HL_NEED_NAMES));
    assert_int_equal(find(second, "small")->line, 0);
    hl_spares_free(origin.spares);
}

static void a_module_that_hardly_counts_is_named_later(void **state)
{
    struct fixture *fixture = *state;
    struct hl_profile *profile = given_library(fixture, LIBRARY);
    add_cost(profile, hl_find_module(profile, HL_STR("[heap]")), 1, 1e6);
    hl_name_sites(profile, &here);
    assert_null(find(profile, "plugin_work"));

    assert_true(hl_study_complete(&fixture->study, HL_NEED_NAMES));
    assert_int_not_equal(find(profile, "plugin_work")->line, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(a_rebuilt_binary_gives_no_names),
        PROGRAM_TEST(perfs_cache_stands_in_for_a_rebuilt_binary),
        PROGRAM_TEST(symfs_has_binaries_under_their_whole_path_or_their_name),
        PROGRAM_TEST(a_pipe_in_place_of_a_binary_is_not_opened),
        PROGRAM_TEST(without_a_build_id_a_binary_must_be_older_than_the_recording),
        PROGRAM_TEST(the_age_of_a_system_file_says_nothing_about_another_system),
        PROGRAM_TEST(a_debug_file_is_found_by_its_link_or_its_build_id),
        PROGRAM_TEST(a_debug_file_of_another_build_is_not_used),
        PROGRAM_TEST(a_pipe_in_place_of_split_dwarf_is_not_opened),
        PROGRAM_TEST(missing_split_dwarf_is_told_of),
        PROGRAM_TEST(a_package_of_split_dwarf_is_read_or_the_old_libdw_is_blamed),
        PROGRAM_TEST(a_relative_link_to_dwzs_file_starts_at_the_file_that_holds_it),
        PROGRAM_TEST(without_dwzs_file_the_compiler_is_not_blamed),
        PROGRAM_TEST(debug_data_may_be_compressed_with_zstd),
        PROGRAM_TEST(debug_data_that_cannot_be_read_is_not_called_missing),
        PROGRAM_TEST(debug_data_that_inflates_too_far_is_left_out),
        PROGRAM_TEST(mini_debug_info_adds_to_the_exported_names),
        PROGRAM_TEST(a_name_ends_with_its_symbol_but_nameless_code_still_has_loops),
        PROGRAM_TEST(stubs_are_named_after_what_they_call),
        PROGRAM_TEST(jit_code_has_the_last_name_that_its_map_gives),
        PROGRAM_TEST(a_jit_map_with_an_endless_line_is_left_out),
        PROGRAM_TEST(a_cached_kernel_is_moved_to_where_it_was_but_its_modules_are_unknown),
        PROGRAM_TEST(another_kernel_gets_no_names_from_this_one),
        PROGRAM_TEST(many_missing_binaries_make_one_note_with_the_costliest),
        PROGRAM_TEST(a_small_shortfall_is_a_fact_but_no_note),
        PROGRAM_TEST(debug_data_that_was_slow_to_open_serves_the_next_profile),
        PROGRAM_TEST(large_debug_data_arrives_in_steps_or_is_abandoned),
        PROGRAM_TEST(a_large_program_that_is_alone_gets_its_lines_last),
        PROGRAM_TEST(a_module_that_hardly_counts_is_named_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
