#include "read/perf_report/layout.h"

#include "read/perf_report/words.h"

struct title {
    const char *text;
    enum hl_perf_column_kind kind;
};

/* A title comes before any that it starts with. The first of a kind is its usual title. */
static const struct title titles[] = {
    { "Self", HL_PERF_SELF },
    { "Overhead", HL_PERF_SELF },
    { "pcnt", HL_PERF_SELF },
    { "Children", HL_PERF_CHILDREN },
    { "Latency", HL_PERF_OTHER_SHARE },
    { "sys", HL_PERF_OTHER_SHARE },
    { "usr", HL_PERF_OTHER_SHARE },
    { "guest sys", HL_PERF_OTHER_SHARE },
    { "guest usr", HL_PERF_OTHER_SHARE },
    { "Samples", HL_PERF_SAMPLES },
    { "Period", HL_PERF_PERIOD },
    { "Base period", HL_PERF_PERIOD },
    { "Baseline", HL_PERF_BASELINE },
    { "Delta Abs", HL_PERF_DELTA },
    { "Delta", HL_PERF_DELTA },
    { "Ratio", HL_PERF_RATIO },
    { "Weighted diff", HL_PERF_RATIO },
    { "[Program Block Range] Cycles Diff", HL_PERF_RATIO },
    { "Pid:Command", HL_PERF_THREAD },
    { "Command: Pid", HL_PERF_THREAD },
    { "Command", HL_PERF_COMMAND },
    { "Shared Object", HL_PERF_MODULE },
    { "Source Shared Object", HL_PERF_MODULE },
    { "DSO", HL_PERF_MODULE },
    { "Symbol size", HL_PERF_REMARK },
    { "Symbol", HL_PERF_SYMBOL },
    { "Source Symbol", HL_PERF_SYMBOL },
    { "function", HL_PERF_BARE_SYMBOL },
    { "Source:Line", HL_PERF_LINE },
    { "CPU", HL_PERF_OTHER_KEY },
    { "Formula", HL_PERF_REMARK },
    { "IPC [IPC Coverage]", HL_PERF_REMARK },
};

bool hl_perf_add_column(struct hl_perf_layout *layout, enum hl_perf_column_kind kind)
{
    if (layout->count == HL_PERF_MOST_COLUMNS)
        return false;
    if (kind == HL_PERF_BASELINE || kind == HL_PERF_DELTA || kind == HL_PERF_RATIO)
        layout->files++;
    layout->levels = HL_MAX(layout->levels, 1);
    layout->kinds |= 1U << kind;
    layout->columns[layout->count++] = (struct hl_perf_column){
        .kind = kind, .level = layout->levels - 1, .file = layout->files ? layout->files - 1 : 0
    };
    return true;
}

/* Takes the title off `text`, in any letter case and spacing. */
static bool eat_title(struct hl_str *text, const char *title)
{
    struct hl_str rest = *text;
    for (; *title; title++) {
        if (!rest.length || hl_lower(rest.at[0]) != hl_lower(*title))
            return false;
        rest = *title == ' ' ? hl_str_skip_space(rest) : hl_str_from(rest, 1);
    }
    if (rest.length && hl_is_letter(rest.at[0]))
        return false;
    /* A diff of more than two files numbers its titles: "Delta/2". */
    if (rest.length > 1 && rest.at[0] == '/' && hl_is_digit(rest.at[1])) {
        do {
            rest = hl_str_from(rest, 1);
        } while (rest.length && hl_is_digit(rest.at[0]));
    }
    *text = rest;
    return true;
}

static const struct title *take_title(struct hl_str *text)
{
    for (size_t i = 0; i < HL_COUNT_OF(titles); i++) {
        if (eat_title(text, titles[i].text))
            return &titles[i];
    }
    return NULL;
}

/* A hierarchy has " / " between its levels, and "+" between the keys of one. */
static bool at_end_of_title(struct hl_str text, char separator)
{
    struct hl_str next = hl_str_skip_space(text);
    return !next.length || next.at[0] == separator || hl_perf_at_gap(text) ||
           hl_str_starts(text, " / ") || text.at[0] == '+';
}

/* Whether known titles, one space apart, fill the text up to the end of a title. If not, a title
 * that we do not know just starts like one that we do. */
static bool only_known_titles(struct hl_str text, char separator)
{
    for (size_t i = 0; i < HL_PERF_MOST_COLUMNS && take_title(&text); i++) {
        if (at_end_of_title(text, separator))
            return true;
        hl_str_eat(&text, " ");
    }
    return false;
}

static enum hl_perf_column_kind take_any_title(struct hl_str *rest, char separator)
{
    if (only_known_titles(*rest, separator))
        return take_title(rest)->kind;
    do {
        *rest = hl_str_from(*rest, 1);
    } while (!at_end_of_title(*rest, separator));
    return HL_PERF_OTHER_KEY;
}

/* From what follows the first title. */
static char separator_before(struct hl_str rest)
{
    while (hl_str_eat(&rest, " ")) {
    }
    return (char)(rest.length && !hl_is_letter(rest.at[0]) && rest.at[0] != '[' ? rest.at[0] : 0);
}

static bool is_perf_layout(const struct hl_perf_layout *layout, bool commented)
{
    bool has_share = hl_perf_layout_has(layout, HL_PERF_SELF) ||
                     hl_perf_layout_has(layout, HL_PERF_CHILDREN) ||
                     (layout->columns[0].kind == HL_PERF_BASELINE && layout->files > 1);
    bool has_count =
        hl_perf_layout_has(layout, HL_PERF_SAMPLES) || hl_perf_layout_has(layout, HL_PERF_PERIOD);
    bool has_key = false;
    for (int kind = HL_PERF_COMMAND; kind <= HL_PERF_LINE; kind++)
        has_key |= hl_perf_layout_has(layout, (enum hl_perf_column_kind)kind);
    return commented ? has_share || (has_count && has_key) : has_share && has_key;
}

bool hl_perf_read_titles(struct hl_str line, struct hl_perf_layout *layout, struct hl_buf *unread)
{
    struct hl_str rest;
    bool commented = hl_perf_is_comment(line, &rest);
    struct hl_str after_first = rest;
    if (!rest.length || !hl_is_letter(rest.at[0]) || !take_title(&after_first))
        return false;
    *layout = (struct hl_perf_layout){ .separator = separator_before(after_first),
                                       .squeezed = !hl_str_has(rest, "  ") };
    hl_buf_cut(unread, 0);
    while (rest.length) {
        struct hl_str title = rest;
        enum hl_perf_column_kind kind = take_any_title(&rest, layout->separator);
        if (!hl_perf_add_column(layout, kind))
            return false;
        title.length -= rest.length;
        if (kind == HL_PERF_OTHER_KEY || kind == HL_PERF_OTHER_SHARE)
            hl_buf_printf(unread, "%s%.*s", unread->length ? ", " : "", HL_STR_ARG(title));
        rest = hl_str_skip_space(rest);
        if (hl_str_eat(&rest, "/ "))
            layout->levels++;
        else if (rest.length && (rest.at[0] == layout->separator || rest.at[0] == '+'))
            rest = hl_str_from(rest, 1);
        rest = hl_str_skip_space(rest);
    }
    /* Only the oldest `perf top` has this column. It starts with samples that are faded weights. */
    if (hl_perf_layout_has(layout, HL_PERF_BARE_SYMBOL)) {
        if (layout->columns[0].kind != HL_PERF_SAMPLES)
            return false;
        layout->columns[0].kind = HL_PERF_REMARK;
        layout->kinds &= ~(1U << HL_PERF_SAMPLES);
    }
    return is_perf_layout(layout, commented);
}

static bool is_rule(struct hl_str word)
{
    for (size_t i = 0; i < word.length; i++) {
        if (word.at[i] != '.' && word.at[i] != '_')
            return false;
    }
    return true;
}

bool hl_perf_read_ruler(struct hl_str line, struct hl_perf_layout *layout)
{
    struct hl_str words, word;
    hl_perf_is_comment(line, &words);
    size_t count = 0;
    for (struct hl_str rest = words; hl_str_next_word(&rest, &word); count++) {
        if (!is_rule(word))
            return false;
    }
    if (count != layout->count || layout->levels > 1 || layout->separator)
        return count > 0;
    for (size_t i = 0; hl_str_next_word(&words, &word); i++) {
        layout->columns[i].start = (size_t)(word.at - line.at);
        layout->columns[i].end = layout->columns[i].start + word.length;
        layout->has_ruler = true;
    }
    return count > 0;
}

static const char *usual_title(enum hl_perf_column_kind kind)
{
    if (kind != HL_PERF_OTHER_SHARE && kind < HL_PERF_OTHER_KEY) {
        for (size_t i = 0; i < HL_COUNT_OF(titles); i++) {
            if (titles[i].kind == kind)
                return titles[i].text;
        }
    }
    return "(not read)";
}

void hl_perf_describe_layout(const struct hl_perf_layout *layout, struct hl_buf *out)
{
    for (size_t i = 0; i < layout->count; i++)
        hl_buf_printf(out, "%s%s", i ? ", " : "", usual_title(layout->columns[i].kind));
}
