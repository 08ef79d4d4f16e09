#include "tui/pace.h"

#include "hotloop/base/clock.h"
#include "hotloop/base/str.h"
#include "tui/terminfo.h"

#include <math.h>

/* Keyboards repeat at least this fast, and few people type so. */
static const double repeat_seconds = 0.1;
/* How long to wait for a terminal that has answered before, and for one that may never. */
static const double patience_seconds = 3, first_patience_seconds = 1;

void hl_pace_keys(struct hl_pace *pace)
{
    double now = hl_seconds_now();
    pace->repeating |= now - pace->keys_at < repeat_seconds;
    pace->keys_at = now;
}

void hl_pace_answered(struct hl_pace *pace)
{
    pace->asked = false;
    pace->answers = true;
}

int hl_pace_due_ms(const struct hl_pace *pace)
{
    double end = pace->asked_at + (pace->answers ? patience_seconds : first_patience_seconds);
    return pace->asked ? (int)ceil(1000 * fmax(end - hl_seconds_now(), 0)) : 0;
}

/* Terminfo lists only the query of the cursor's place, whose answer can pass for a function key.
 * ECMA-48 defines the two as one function. */
static bool takes_queries(void)
{
    return hl_str_is(hl_str_of(hl_terminfo_string("u7")), "\033[6n");
}

int hl_pace_before_drawing(struct hl_pace *pace)
{
    int due_ms = hl_pace_due_ms(pace);
    if (pace->answers && due_ms)
        return due_ms;
    if (pace->repeating && !pace->asked && takes_queries()) {
        fputs("\033[5n", stdout);
        fflush(stdout);
        pace->asked = true;
        pace->asked_at = hl_seconds_now();
    }
    pace->repeating = false;
    return 0;
}
