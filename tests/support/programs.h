/* Builds the programs of testdata/programs/, and makes profiles of them. */
#ifndef HOTLOOP_TESTS_SUPPORT_PROGRAMS_H
#define HOTLOOP_TESTS_SUPPORT_PROGRAMS_H

#include "hotloop/binary/namer.h"
#include "support/fixture.h"

#define PROGRAMS "testdata/programs/"

/* As fixture_setup, with perf's cache of binaries in the scratch directory, as "cache". */
int program_setup(void **state);
#define PROGRAM_TEST(name) cmocka_unit_test_setup_teardown(name, program_setup, fixture_teardown)

/* Runs a shell command that must succeed, with $S as the scratch directory. Returns its output.
 * Skips the test if a tool is not installed. */
HL_PRINTF(2, 3) const char *must_run(struct fixture *fixture, const char *format, ...);

/* Compiles with a command such as "gcc -O2 a.c". Returns the path of `name` in the scratch. */
const char *build_program(struct fixture *fixture, const char *name, const char *command);

/* Records a command with perf and loads that; the recording is $S/perf.data. Skips the test where
 * the kernel forbids it. */
struct hl_profile *given_recording(struct fixture *fixture, const char *command);

/* A profile that is made up rather than recorded, so that it is the same each time. Add sites to
 * it, and then name them. Adding a module takes the build id from the file, if there is one. */
struct hl_profile *begin_made_up(struct fixture *fixture);
hl_module_id add_module(struct fixture *fixture, struct hl_profile *profile, const char *path);
hl_site_id add_cost(struct hl_profile *profile, hl_module_id module, uint64_t offset, double cost);
/* Puts a cost of 1 on each byte of a section of the module's file. */
void cover_section(struct hl_profile *profile, hl_module_id module, const char *section);
/* Does also what the namer puts off. */
void name_made_up(struct fixture *fixture, struct hl_profile *profile, struct hl_origin origin);
/* All of the above, for the code of one binary. */
struct hl_profile *given_all_code_of(struct fixture *fixture, const char *path);

/* The number of the line in a source file whose comment is "@" and the mark. */
uint32_t marked_line(struct fixture *fixture, const char *source, const char *mark);

/* A function with that start of its raw name, by choice one with loops; or the test fails. */
hl_node_id function_starting(const struct hl_profile *profile, const char *start);

/* The loops under a node by their first lines, as "outer(inner inner)": each is its line's mark,
 * or else its number. Without a source they are all "loop". */
const char *nest_of(struct fixture *fixture, const struct hl_profile *profile, hl_node_id node,
                    const char *source);

/* The first child of that kind, with that name unless it is NULL; fails the test without one. */
hl_node_id child_of(const struct hl_profile *profile, hl_node_id node, enum hl_node_kind kind,
                    const char *name);

#endif
