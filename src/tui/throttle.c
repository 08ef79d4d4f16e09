#include "tui/throttle.h"

#include "hotloop/base/stopwatch.h"
#include "hotloop/base/str.h"
#include "tui/terminfo.h"

#include <math.h>

/* Keyboards repeat at least this fast, and few people type so. */
static const double repeat_seconds = 0.1;
/* How long to wait for a terminal that has answered before, and for one that may never. */
static const double patience_seconds = 3, first_patience_seconds = 1;

void hl_throttle_keys(struct hl_throttle *throttle)
{
    double now = hl_seconds_now();
    throttle->repeating |= now - throttle->keys_at < repeat_seconds;
    throttle->keys_at = now;
}

void hl_throttle_answered(struct hl_throttle *throttle)
{
    throttle->asked = false;
    throttle->answers = true;
}

int hl_throttle_due_ms(const struct hl_throttle *throttle)
{
    double end =
        throttle->asked_at + (throttle->answers ? patience_seconds : first_patience_seconds);
    return throttle->asked ? (int)ceil(1000 * fmax(end - hl_seconds_now(), 0)) : 0;
}

/* Terminfo lists only the query of the cursor's place, whose answer can pass for a function key.
 * ECMA-48 defines the two as one function. */
static bool takes_queries(void)
{
    return hl_str_is(hl_str_of(hl_terminfo_string("u7")), "\033[6n");
}

int hl_throttle_before_drawing(struct hl_throttle *throttle)
{
    int due_ms = hl_throttle_due_ms(throttle);
    if (throttle->answers && due_ms)
        return due_ms;
    if (throttle->repeating && !throttle->asked && takes_queries()) {
        fputs("\033[5n", stdout);
        fflush(stdout);
        throttle->asked = true;
        throttle->asked_at = hl_seconds_now();
    }
    throttle->repeating = false;
    return 0;
}
