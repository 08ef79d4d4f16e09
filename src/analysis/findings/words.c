/* Sentences that fit, and the words in them. */
#include "analysis/findings/inquiry.h"

#include "hotloop/base/text.h"
#include "hotloop/model/symbol.h"

/* A name cut shorter than this tells too little, and a longer one crowds out other clauses. */
enum { SHORTEST_NAME = 26, LONGEST_NAME = 40 };

/* The end of a label or path tells more than its start. */
const char *hl_word_for_text(const struct hl_inquiry *inquiry, struct hl_str text, int width)
{
    struct hl_buf word = { 0 };
    if (hl_text_width(text) > width) {
        hl_buf_puts(&word, "…");
        text = hl_text_tail(text, width - 1);
    }
    hl_text_clean(&word, text, false);
    return hl_buf_keep(&word, inquiry->texts);
}

const char *hl_word_for_run(const struct hl_inquiry *inquiry, uint32_t run)
{
    enum { WIDEST_LABEL = 20 };
    const struct hl_tree *tree = inquiry->tree;
    struct hl_str label =
        inquiry->wording->labels ? inquiry->wording->labels[run] : hl_run_label(tree->study, run);
    return hl_word_for_text(inquiry, label, WIDEST_LABEL);
}

/* Among builds, an OpenMP region is best known by its line, since each has another name for it. */
static bool goes_by_its_line(const struct hl_tree *tree, const struct hl_node *node)
{
    bool is_region =
        (node->flags & HL_PARALLEL) || hl_is_parallel_body(hl_name_str(tree->names, node->name));
    return node->kind == HL_FUNCTION && node->file && node->line &&
           (!node->name || (is_region && tree->study->runs.count > 1));
}

const char *hl_word_for_row(const struct hl_inquiry *inquiry, hl_row_id row, int width)
{
    const struct hl_tree *tree = inquiry->tree;
    const struct hl_node *node = hl_row_located_node(tree, row);
    struct hl_buf name = { 0 }, scratch = { 0 };
    if (goes_by_its_line(tree, node)) {
        struct hl_str file = hl_str_base_name(hl_name_str(tree->names, node->file));
        hl_buf_printf(&name, "%.*s:%u", HL_STR_ARG(file), node->line);
    } else if ((node->flags & HL_UNNAMED) && hl_row_module(tree, row)) {
        struct hl_str module = hl_name_str(tree->names, hl_row_module(tree, row));
        bool has_room = hl_text_width(module) + (int)strlen("unnamed code of ") <= width;
        hl_buf_printf(&name, "%s%s", has_room ? "unnamed code of " : "", module.at);
    } else if (inquiry->wording->name) {
        inquiry->wording->name(inquiry->wording->context, &name, hl_row_item(row), width);
    } else {
        hl_buf_add(&name, hl_text_head(hl_row_name(tree, row, &scratch), width));
    }
    const char *word = hl_word_for_text(inquiry, hl_buf_str(&name), width);
    hl_buf_free(&name);
    hl_buf_free(&scratch);
    return word;
}

const char *hl_word_for_measure(const struct hl_inquiry *inquiry)
{
    enum hl_metric amount = inquiry->tree->amount;
    return amount == HL_TIME ? "profiled time" : amount == HL_CPU_TIME ? "CPU time" : "cost";
}

static void add_number(struct hl_buf *out, double value)
{
    double size = fabs(value);
    hl_buf_printf(out, "%.*f", (size < 999.95) + (size < 99.995) + (size < 0.9995 && size > 0),
                  value);
}

const char *hl_word_for_seconds(const struct hl_inquiry *inquiry, double seconds)
{
    struct hl_buf word = { 0 };
    add_number(&word, seconds);
    hl_buf_puts(&word, " s");
    return hl_buf_keep(&word, inquiry->texts);
}

const char *hl_word_for_amount(const struct hl_inquiry *inquiry, double amount)
{
    static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
    if (hl_compares_seconds(inquiry->tree))
        return hl_word_for_seconds(inquiry, amount);
    struct hl_buf word = { 0 };
    size_t prefix = 0;
    for (; fabs(amount) >= 9999.5 && prefix + 1 < HL_COUNT_OF(prefixes); prefix++)
        amount /= 1000;
    hl_buf_printf(&word, "%.4g%s", amount,
                  inquiry->tree->amount == HL_COVERAGE ? "%" : prefixes[prefix]);
    return hl_buf_keep(&word, inquiry->texts);
}

static void add_with_name(const struct hl_inquiry *inquiry, struct hl_buf *out, struct hl_str text,
                          hl_row_id row, int width)
{
    struct hl_str before, after;
    if (row != HL_NONE && hl_str_split(text, HL_THE_ROW[0], &before, &after)) {
        hl_buf_add(out, before);
        hl_buf_puts(out, hl_word_for_row(inquiry, row, width));
        text = after;
    }
    hl_buf_add(out, text);
}

bool hl_say(const struct hl_inquiry *inquiry, struct hl_draft *draft, const char *format, ...)
{
    struct hl_buf clause = { 0 }, *sentence = &draft->sentence;
    HL_BUF_ADD_FORMATTED(&clause, format);

    size_t start = sentence->length;
    int room = HL_SENTENCE_WIDTH - hl_text_width(hl_buf_str(sentence)) -
               hl_text_width(hl_buf_str(&clause)) + 1;
    add_with_name(inquiry, sentence, hl_buf_str(&clause), draft->row,
                  HL_MIN(HL_MAX(room, SHORTEST_NAME), LONGEST_NAME));
    hl_buf_free(&clause);
    size_t fitting = hl_text_head(hl_buf_str(sentence), HL_SENTENCE_WIDTH).length;
    bool fits = fitting == sentence->length;
    hl_buf_cut(sentence, fits || !start ? fitting : start);
    return fits;
}

void hl_explain(const struct hl_inquiry *inquiry, struct hl_draft *draft, const char *format, ...)
{
    struct hl_buf text = { 0 };
    HL_BUF_ADD_FORMATTED(&text, format);
    hl_buf_puts(&draft->explanation, draft->explanation.length ? " " : "");
    add_with_name(inquiry, &draft->explanation, hl_buf_str(&text), draft->row, HL_LONG_NAME);
    hl_buf_free(&text);
}
