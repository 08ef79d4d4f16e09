#include "read/perf_report/heading.h"

/* Takes off all up to and including `label`, if it is there. */
static bool skip_past(struct hl_str *text, const char *label)
{
    size_t at = hl_str_find_nocase(*text, hl_str_of(label));
    if (at != HL_NOT_FOUND)
        *text = hl_str_from(*text, at + strlen(label));
    return at != HL_NOT_FOUND;
}

static bool eat_label(struct hl_str *text, const char *label)
{
    return hl_str_starts_nocase(*text, label) && skip_past(text, label);
}

static struct hl_str up_to(struct hl_str text, const char *end)
{
    return hl_str_trim(hl_str_slice(text, 0, hl_str_find(text, hl_str_of(end))));
}

/* "290", or "59K" with the rest cut off. */
static bool take_samples(struct hl_str *text, struct hl_perf_heading *heading)
{
    static const char *const units[] = { "K", "M", "G" };
    struct hl_str word;
    double unit = 1, scale = 1;
    uint64_t number;
    if (!hl_str_next_word(text, &word))
        return false;
    for (size_t i = 0; i < HL_COUNT_OF(units); i++) {
        unit *= 1000;
        if (hl_str_eat_end(&word, units[i]))
            scale = unit;
    }
    if (!hl_parse_uint(word, &number))
        return false;
    heading->samples = (double)number * scale;
    heading->samples_are_exact = scale == 1;
    return true;
}

/* "'cycles'", "'anon group { cycles, branches }'" or "'cycles, branches'". */
static bool take_events(struct hl_str *text, struct hl_perf_heading *heading)
{
    struct hl_str names;
    if (!skip_past(text, "'"))
        return false;
    if (!hl_str_split(*text, '\'', &names, text))
        return true; /* The screen was too narrow for the name. */
    heading->events = skip_past(&names, "{ ") ? up_to(names, " }") : names;
    return true;
}

bool hl_perf_read_event_count(struct hl_str text, double *count)
{
    struct hl_str word;
    struct hl_notation notation = { '.' };
    struct hl_figure figure;
    if (!skip_past(&text, "Event count (approx.):") || !hl_str_next_word(&text, &word))
        return false;
    hl_str_eat_end(&word, ",");
    if (hl_parse_figure(&notation, word, &figure) != HL_FIGURE_OK || figure.value < 0)
        return false;
    *count = figure.value;
    return true;
}

/* The screen goes on after the event: "4000 Hz, Event count (approx.): 9, DSO: libm.so.6". */
static void read_rest_of_screen_title(struct hl_str text, struct hl_perf_heading *heading)
{
    struct hl_str command = text, module = text;
    heading->ends_in_count = hl_perf_read_event_count(text, &heading->count) &&
                             hl_is_digit(text.at[text.length - 1]) && !hl_str_has(text, " lost: ");
    heading->is_live = hl_str_has(text, " Hz,") || hl_str_has(text, " lost: ");
    if (skip_past(&command, ", Thread: "))
        heading->command = up_to(up_to(command, ", "), "(");
    if (skip_past(&module, ", DSO: "))
        heading->module = up_to(up_to(module, ", "), " ");
}

/* "PerfTop: 10183 irqs/sec ... [4000Hz cycles],  (all, 2 CPUs)". A group's events are joined by
 * slashes, as are the parts of a name, so they stay one name. */
static void read_banner(struct hl_str text, struct hl_perf_heading *heading)
{
    heading->is_live = true;
    if (skip_past(&text, "[") && skip_past(&text, " "))
        heading->events = up_to(text, "]");
}

bool hl_perf_read_heading(struct hl_str text, struct hl_perf_heading *heading)
{
    *heading = (struct hl_perf_heading){ .samples = HL_UNKNOWN, .count = HL_UNKNOWN };
    if (eat_label(&text, "Samples:")) {
        if (!take_samples(&text, heading) || !skip_past(&text, "of event") ||
            !take_events(&text, heading))
            return false;
        read_rest_of_screen_title(text, heading);
        return true;
    }
    if (eat_label(&text, "PerfTop:")) {
        read_banner(text, heading);
        return true;
    }
    /* Before Linux 3.5: "Events: 1K cycles". */
    if (eat_label(&text, "Events:"))
        return take_samples(&text, heading) && hl_str_next_word(&text, &heading->events);
    /* `perf diff`: "Event 'cycles'". */
    return hl_str_starts_nocase(text, "Event '") && take_events(&text, heading);
}

bool hl_perf_next_event(struct hl_str *events, struct hl_str *name)
{
    if (!events->length)
        return false;
    *name = up_to(*events, ", ");
    if (!skip_past(events, ", "))
        *events = HL_STR("");
    return true;
}
