/* An imaginary run as MAQAO writes it. Only these formats state loops. */
#include "support/imaginary.h"

#include <math.h>

/* A function, or one of the loops that nest in it. */
struct part {
    const struct imaginary_function *function;
    const char *module;
    uint32_t function_id, loop_id;
    uint32_t level; /* 0 for the function */
    uint32_t line, last_line;
    bool innermost;
    double percent, own_percent, seconds, own_seconds;
};

static uint32_t nesting_in(const struct imaginary *run, const struct imaginary_function *function)
{
    return (function - run->functions) % 2 ? 0 : run->shape.nesting;
}

static struct part part_of(const struct imaginary *run, const struct imaginary_function *function,
                           uint32_t level)
{
    static const double passed_inwards = 0.95;
    uint32_t id = (uint32_t)(function - run->functions), nesting = nesting_in(run, function);
    double samples = function->samples * pow(passed_inwards, level);
    double own = level == nesting ? samples : samples * (1 - passed_inwards);
    return (struct part){ .function = function,
                          .module = run->modules[function->module],
                          .function_id = id,
                          .loop_id = id * nesting + level,
                          .level = level,
                          .line = function->line + level,
                          .last_line = function->line + 2 * nesting + 2 - level,
                          .innermost = level == nesting,
                          .percent = percent_of(run, samples),
                          .own_percent = percent_of(run, own),
                          .seconds = samples * IMAGINARY_SAMPLE_SECONDS,
                          .own_seconds = own * IMAGINARY_SAMPLE_SECONDS };
}

static void put_parts(struct hl_buf *out, const struct imaginary *run,
                      void (*put)(struct hl_buf *out, struct part part))
{
    EACH_FUNCTION_WITH_COST (function, run) {
        for (uint32_t level = 0; level <= nesting_in(run, function); level++)
            put(out, part_of(run, function, level));
    }
}

/* Cells of the page of functions and loops, each after `before`. */
static void put_titles(struct hl_buf *out, const char *before)
{
    static const char *const titles[] = { "Name",
                                          "Module",
                                          "Coverage run_0 (%)",
                                          "Coverage Excluding Loops run_0 (%)",
                                          "Inclusive Time w.r.t. Wall Time run_0 (s)",
                                          "Exclusive Time w.r.t. Wall Time run_0 (s)" };
    for (size_t i = 0; i < HL_COUNT_OF(titles); i++)
        hl_buf_printf(out, "%s%s", before, titles[i]);
}

static void put_figures(struct hl_buf *out, struct part part, const char *before)
{
    hl_buf_printf(out, "%s%s%s%.2f%s%.2f%s%.2f%s%.2f", before, part.level ? "" : part.module,
                  before, part.percent, before, part.own_percent, before, part.seconds, before,
                  part.own_seconds);
}

static void put_loop_name(struct hl_buf *out, struct part part)
{
    hl_buf_printf(out, "Loop %u - %s:%u-%u - %s", part.loop_id, part.function->file, part.line,
                  part.last_line, part.module);
}

static void put_text_row(struct hl_buf *out, struct part part)
{
    hl_buf_puts(out, part.innermost ? "| ○" : "| ►");
    if (part.level)
        put_loop_name(out, part);
    else
        hl_buf_puts(out, part.function->name);
    put_figures(out, part, " | ");
    hl_buf_puts(out, " |\n");
}

void as_maqao_text(struct hl_buf *out, const struct imaginary *run)
{
    put_titles(out, "| ");
    hl_buf_puts(out, " |\n");
    put_parts(out, run, put_text_row);
}

static void put_escaped(struct hl_buf *out, const char *text)
{
    for (; *text; text++)
        hl_buf_add(out, *text == '<' ? HL_STR("&lt;") : (struct hl_str){ text, 1 });
}

static void put_html_row(struct hl_buf *out, struct part part)
{
    hl_buf_printf(out, "<tr id=\"_tr_1_%u", part.function_id);
    hl_buf_repeat(out, "_0", (int)part.level);
    hl_buf_printf(out, "\"><td><span>%s</span>", part.innermost ? "&#x25CB;" : "&#x25BA;");
    if (part.level)
        put_loop_name(out, part);
    else
        put_escaped(out, part.function->name);
    put_figures(out, part, "</td><td>");
    hl_buf_puts(out, "</td></tr>\n");
}

void as_maqao_html(struct hl_buf *out, const struct imaginary *run)
{
    hl_buf_puts(out, "<html><head><title>OV - ocean - Functions and Loops</title></head><body>"
                     "<table id=\"_tree_table_1\"><tr>");
    put_titles(out, "<th>");
    hl_buf_puts(out, "</tr>\n");
    put_parts(out, run, put_html_row);
    hl_buf_puts(out, "</table></body></html>\n");
}

void as_lprof(struct hl_buf *out, const struct imaginary *run)
{
    hl_buf_printf(out,
                  "   Cluster * %.2fs\n######\n# Function Name | Module | Source Info | "
                  "Coverage (%%) | Time w.r.t Walltime (s) #\n",
                  run->samples * IMAGINARY_SAMPLE_SECONDS);
    EACH_FUNCTION_WITH_COST (function, run) {
        struct part part = part_of(run, function, 0);
        hl_buf_printf(out, "# %s | %s | %s:%u-%u | %.2f | %.2f #\n", function->name, part.module,
                      function->file, part.line, part.last_line, part.percent, part.seconds);
    }
}

#define FIGURE_TITLES "source_info;inc_time_p;inc_time_s;exc_time_p;exc_time_s;\n"

static void end_table_row(struct hl_buf *out, struct part part)
{
    hl_buf_printf(out, "%s:%u-%u;%.14g;%.14g;%.14g;%.14g;\n", part.function->file, part.line,
                  part.last_line, part.percent, part.seconds, part.own_percent, part.own_seconds);
}

static void put_function_row(struct hl_buf *out, struct part part)
{
    if (part.level)
        return;
    hl_buf_printf(out, "%u;%s;%s;", part.function_id, part.module, part.function->name);
    end_table_row(out, part);
}

static void put_loop_row(struct hl_buf *out, struct part part)
{
    static const char *const levels[2][2] = { { "InBetween", "Innermost" },
                                              { "Outermost", "Single" } };
    if (!part.level)
        return;
    hl_buf_printf(out, "%u;%s;%s;%u;%s;", part.loop_id, part.module, part.function->name,
                  part.function_id, levels[part.level == 1][part.innermost]);
    end_table_row(out, part);
}

/* Empties the text. */
static void save_in(struct scratch *scratch, const char *directory, const char *name,
                    struct hl_buf *text)
{
    struct hl_buf path = { 0 };
    hl_buf_printf(&path, "%s/%s", directory, name);
    scratch_write(scratch, path.at, hl_buf_str(text));
    hl_buf_free(&path);
    hl_buf_free(text);
}

static void save_hierarchy(struct scratch *scratch, const char *directory,
                           const struct imaginary *run, struct part whole)
{
    uint32_t nesting = nesting_in(run, whole.function);
    struct hl_buf name = { 0 }, text = { 0 };
    hl_buf_puts(&text, "{\"__fct\": {\"loops\": {");
    for (uint32_t level = 1; level <= nesting; level++)
        hl_buf_printf(&text, "\"_%u\": {", part_of(run, whole.function, level).loop_id);
    hl_buf_repeat(&text, "}", (int)nesting + 3);
    hl_buf_printf(&name, "static_data/hierarchy/fct_%s_%u.json", whole.module, whole.function_id);
    save_in(scratch, directory, name.at, &text);
    hl_buf_free(&name);
}

void save_experiment(struct scratch *scratch, const char *name, const struct imaginary *run)
{
    struct hl_buf text = { 0 };
    hl_buf_puts(&text, "function_id;module;function_name;" FIGURE_TITLES);
    put_parts(&text, run, put_function_row);
    save_in(scratch, name, "shared/lprof_npsu_run_0/lprof_functions.csv", &text);
    hl_buf_puts(&text, "loop_id;module;function_name;function_id;level;" FIGURE_TITLES);
    put_parts(&text, run, put_loop_row);
    save_in(scratch, name, "shared/lprof_npsu_run_0/lprof_loops.csv", &text);
    double seconds = run->samples * IMAGINARY_SAMPLE_SECONDS;
    hl_buf_printf(&text, "time;profiled_time;\n%.2f;%.2f;\n", seconds, seconds);
    save_in(scratch, name, "shared/run_0/expert_run.csv", &text);
    EACH_FUNCTION_WITH_COST (function, run) {
        if (nesting_in(run, function))
            save_hierarchy(scratch, name, run, part_of(run, function, 0));
    }
}
