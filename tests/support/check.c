#include "support/check.h"

void check_near(double got, double want, double within, const char *file, int line)
{
    if (hl_known(want) ? fabs(got - want) <= within : !hl_known(got))
        return;
    print_error("got %.10g, want %.10g within %g\n", got, want, within);
    _fail(file, line);
}

void check_text(struct hl_str got, const char *want, const char *file, int line)
{
    if (hl_str_is(got, want))
        return;
    print_error("got:\n%.*s\n", HL_STR_ARG(got));
    print_error("want:\n%s\n", want);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if ((strstr(text, part) != NULL) == wanted)
        return;
    print_error("\"%s\" is %s:\n%s\n", part, wanted ? "missing from" : "unwanted in", text);
    _fail(file, line);
}

uint32_t whole_number(struct hl_str text)
{
    uint64_t number = 0;
    assert_true(hl_parse_uint(text, &number));
    return (uint32_t)number;
}
