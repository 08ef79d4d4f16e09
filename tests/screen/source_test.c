/* From the tree to the line, in a real terminal: a new user's walk, and the editor. */
#include "support/terminal.h"

/* The compiler packs the first loop. In the second, each trip waits for the one before. */
static const char planted[] = "static float a[4096], b[4096];\n"
                              "__attribute__((noinline)) void step(void)\n"
                              "{\n"
                              "    for (int i = 0; i < 4096; i++)\n"
                              "        b[i] = b[i] * 0.5f + 1;\n"
                              "    for (int i = 1; i < 4096; i++) a[i] = a[i - 1] * 0.5f + b[i];\n"
                              "}\n"
                              "int main(void)\n"
                              "{\n"
                              "    for (int round = 0; round < 30000; round++)\n"
                              "        step();\n"
                              "    return a[9] < 0;\n"
                              "}\n";

static void a_planted_scalar_loop_is_found_within_five_keys(void **state)
{
    struct scratch *scratch = &((struct terminal *)*state)->scratch;
    scratch_write(scratch, "planted.c", hl_str_of(planted));
    if (run_shell(scratch,
                  "cd %s && gcc -O3 -g planted.c -o planted && "
                  "perf record -q -N --no-bpf-event -e cpu-clock ./planted",
                  scratch_path(scratch, ""))
            .status != 0) {
        print_message("Skipped: gcc or perf record does not work here.\n");
        skip();
    }
    struct terminal *term = start_hotloop(*state, "~/perf.data", "80x24");
    expect_screen(term, "a source");
    press(term, "a");
    expect_line(term, "loop  scalar\n>.* 6 .*for \\(int i = 1");
    expect_line(term, "loop  100% packed");
    press(term, "a");
    expect_line(term, " 6 .*S (v?addss|v?fmadd|fadd)");
}

/* A profile whose source has a name that a shell, or an editor's options, would take apart. */
static struct terminal *start_with_editor(void *state, const char *script, const char *launch)
{
    struct scratch *scratch = &((struct terminal *)state)->scratch;
    scratch_write(scratch, "-c$(x);.c", HL_STR("one\ntwo\nthree\n"));
    scratch_write(scratch, "editor", hl_str_of(script));
    scratch_write(scratch, "report.txt",
                  HL_STR("# Samples: 400  of event 'cycles'\n"
                         "# Overhead  Symbol     Source:Line\n"
                         "# ........  .........  ...........\n"
                         "   100.00%  [.] scale  -c$(x);.c:2\n"));
    struct terminal *term = start_shell(state, "120x24", "cd; chmod +x editor; %s", launch);
    expect_screen(term, "h help");
    press(term, "a");
    expect_line(term, "^>.* two");
    return term;
}

static void the_editor_gets_the_terminal_and_the_path_as_one_argument(void **state)
{
    struct terminal *term =
        start_with_editor(*state, "#!/bin/sh\nprintf '<%s>' \"$@\"; read -r typed\n",
                          "cat report.txt | VISUAL='./editor -w' EDITOR=false hotloop -");
    press(term, "v");
    expect_line(term, "<-w><\\+2></.*/-c\\$\\(x\\);\\.c>");
    expect_fact(term, "#{alternate_on}", "0");
    press(term, "Enter");
    expect_line(term, "^>.* two");
    press(term, "Up");
    expect_line(term, "^>.* one");
}

static void an_interrupt_ends_the_editor_and_not_the_explorer(void **state)
{
    struct terminal *term = start_with_editor(*state, "#!/bin/sh\necho editing; exec cat\n",
                                              "VISUAL= EDITOR=./editor hotloop report.txt");
    press(term, "v");
    expect_screen(term, "editing");
    press(term, "C-c");
    expect_screen(term, "./editor ended: Interrupt.");
}

static void an_editor_that_cannot_start_is_named(void **state)
{
    struct terminal *term =
        start_with_editor(*state, "", "VISUAL=no-such-editor hotloop report.txt");
    press(term, "v");
    expect_screen(term, "Cannot run no-such-editor: No such file or directory.");
    expect_line(term, "^>.* two");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TERMINAL_TEST(a_planted_scalar_loop_is_found_within_five_keys),
        TERMINAL_TEST(the_editor_gets_the_terminal_and_the_path_as_one_argument),
        TERMINAL_TEST(an_interrupt_ends_the_editor_and_not_the_explorer),
        TERMINAL_TEST(an_editor_that_cannot_start_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
