#include "hotloop/view/format.h"

static bool is_separator(char c)
{
    return c == ' ' || c == '_' || c == '-' || c == '/' || c == '.';
}

static char byte_from(struct hl_str text, size_t offset, bool from_end)
{
    return text.at[from_end ? text.length - 1 - offset : offset];
}

/* The length of the whole words that all labels share at one end, with their separator. A point
 * between digits does not end a word, so "gcc-12.2" and "gcc-12.3" keep their versions. */
static size_t shared_words(const struct hl_str *labels, size_t count, bool from_end)
{
    size_t words = 0;
    for (size_t at = 0;; at++) {
        for (size_t i = 0; i < count; i++) {
            if (at + 1 >= labels[i].length ||
                byte_from(labels[i], at, from_end) != byte_from(labels[0], at, from_end))
                return words;
        }
        char c = byte_from(labels[0], at, from_end);
        bool in_number = c == '.' && at && hl_is_digit(byte_from(labels[0], at - 1, from_end)) &&
                         hl_is_digit(byte_from(labels[0], at + 1, from_end));
        if (is_separator(c) && !in_number)
            words = at + 1;
    }
}

void hl_labels_make(struct hl_labels *labels, const struct hl_study *study)
{
    size_t count = study->runs.count;
    struct hl_str *of_run = HL_NEW(struct hl_str, count);
    *labels = (struct hl_labels){ .of_run = of_run };
    for (uint32_t i = 0; i < count; i++)
        of_run[i] = hl_run_label(study, i);
    if (count < 2)
        return;
    size_t after = shared_words(of_run, count, true);
    labels->after = hl_str_from(of_run[0], of_run[0].length - after);
    for (size_t i = 0; i < count; i++)
        of_run[i].length -= after;
    labels->before = hl_str_slice(of_run[0], 0, shared_words(of_run, count, false));
    /* A bare number says too little: "run_0" is not "0". */
    uint64_t number;
    if (labels->before.length <= strlen("run_") &&
        hl_parse_uint(hl_str_from(of_run[0], labels->before.length), &number))
        labels->before.length = 0;
    for (size_t i = 0; i < count; i++)
        of_run[i] = hl_str_from(of_run[i], labels->before.length);
}

void hl_labels_free(struct hl_labels *labels)
{
    free(labels->of_run);
    *labels = (struct hl_labels){ 0 };
}

bool hl_label_split(struct hl_str label, struct hl_str *first, struct hl_str *rest)
{
    size_t at = hl_str_find_byte(label, ' ');
    for (size_t i = 0; at == HL_NOT_FOUND && i < label.length; i++) {
        if (is_separator(label.at[i]) && label.at[i] != '.')
            at = i;
    }
    if (at == 0 || at >= label.length - 1)
        return false;
    *first = hl_str_slice(label, 0, at);
    *rest = hl_str_from(label, at + 1);
    return true;
}
