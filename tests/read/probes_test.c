/* Telling inputs by their content. */
#include "support/fixture.h"

static void other_text_is_no_profile(void **state)
{
    static const char *const texts[] = {
        "def run(self,\n        self, command):\n    return 1\n",
        "# self.symbol = 3\nx = 2\n",
        "puts(\"| Name | Module | Coverage (%) |\\n\"\n     \"| solve | app | 100 |\\n\");\n",
        "int a = 1; int b = 2\nreturn a;b + 3\nfor (;;) {\n}\nx = y\nz()\n",
        "<a>;IGNORE;IGNORE # 25\n<b>;IGNORE;IGNORE # 26\n",
        "width 80\nheight 24\n",
        "step 1\nstep 2\n",
        "date;site;depth\n2024;north;3\n",
        "events: push\njobs:\n  build: make\n",
        "[   12.345678] usb 1-1: new device\nworker 7 12.345678: started\n",
        " 1.00  2.00  3.00  alpha\n 4.00  5.00  6.00  beta\n",
        "Function,Owner\nbilling,sales\n",
    };
    struct fixture *fixture = *state;
    for (size_t i = 0; i < HL_COUNT_OF(texts); i++) {
        const char *kind =
            hl_describe_input(scratch_write(&fixture->scratch, "input", hl_str_of(texts[i])));
        if (kind)
            fail_msg("taken for a %s:\n%s", kind, texts[i]);
    }
}

static void a_file_that_needs_converting_gets_its_command(void **state)
{
    const struct {
        struct hl_str content;
        const char *advice;
    } cases[] = {
        { HL_STR("gmon\1\0\0\0"), "gprof PROGRAM gmon.out" },
        { HL_STR("\0\0\0\0\3\0\0\0\0\0\0\0\20\47\0\0"), "pprof -proto" },
        { HL_STR("Index  % CPU Time:Total  CPU Time:Children\n[1] 100.0 0.0 2.5 main [1]\n"),
          "vtune -report top-down" },
        { HL_STR(
              "Index  % CPU\u00a0Time:Total  CPU\u00a0Time:Children\n[1] 100.0 0.0 2.5 main [1]\n"),
          "vtune -report top-down" },
        { HL_STR("Events recorded:  Ir\nEvents shown:     Ir\n"), "callgrind_annotate" },
        { HL_STR(" Percent |\tSource code & Disassembly of app for cycles\n  9.00 :  1140: ret\n"),
          "perf annotate" },
        { HL_STR("Samples: 197  of event 'cycles', 4000 Hz, Event count (approx.): 49250000, "
                 "[percent: local period]\nwork() /opt/app\nPercent\n\n  9.00   ret\n"),
          "perf annotate" },
        { HL_STR("Core,CPU Time,CPU Time:Spin Time\ncore_0,3.0,0.0\n"), "-group-by function" },
        { HL_STR("app 28 [005] 4.338005: sched:sched_wakeup: comm=a pid=3\n"), "-F +ip,+sym" },
        { HL_STR("  flat  flat%   sum%   cum   cum%\n  1s 50% 50% 1s 50%  main.f\n"),
          "pprof's listing" },
        { HL_STR("\3757zXZ\0\0"), "xzcat" },
    };
    struct fixture *fixture = *state;
    for (size_t i = 0; i < HL_COUNT_OF(cases); i++) {
        const char *path = scratch_write(&fixture->scratch, "input", cases[i].content);
        assert_contains(refusal_of_path(fixture, path), cases[i].advice);
    }
}

static void a_directory_of_another_tool_is_named(void **state)
{
    struct fixture *fixture = *state;
    scratch_write(&fixture->scratch, "r000hs/r000hs.vtune", HL_STR("<root/>"));
    assert_contains(refusal_of_path(fixture, scratch_path(&fixture->scratch, "r000hs")),
                    "vtune -report hotspots");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(other_text_is_no_profile),
        FIXTURE_TEST(a_file_that_needs_converting_gets_its_command),
        FIXTURE_TEST(a_directory_of_another_tool_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
