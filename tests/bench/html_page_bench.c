/* Loading MAQAO's web page, against libxml2's parser with nothing to call. */
#include "support/bench.h"
#include "support/files.h"

#include <libxml/HTMLparser.h>

enum { ROWS = 8000, LOOPS_IN_FUNCTION = 3, TRIES = 5 };

static const char *const titles[] = {
    "Coverage run_0 (%)",
    "Coverage Excluding Loops run_0 (%)",
    "Max Inclusive Time Over Threads run_0 (s)",
    "Inclusive Time w.r.t. Wall Time run_0 (s)",
    "Exclusive Time w.r.t. Wall Time run_0 (s)",
    "Nb Threads run_0",
    "Deviation (coverage) run_0",
    "Deviation (walltime) run_0",
};

static void open_cell(struct hl_buf *html, int row, size_t column)
{
    hl_buf_printf(html,
                  "<td id=\"_tr_1_%d-%zu\" data-_i=\"%d\" data-_j=\"%zu\" class=\"_centered\">",
                  row, column, row, column);
}

static void write_row(struct hl_buf *html, int row)
{
    int function = row / (LOOPS_IN_FUNCTION + 1), loop = row % (LOOPS_IN_FUNCTION + 1);
    hl_buf_printf(html, "<tr id=\"_tr_1_%d", function);
    if (loop)
        hl_buf_printf(html, "_%d", loop);
    hl_buf_puts(html, "\">");
    open_cell(html, row, 0);
    if (loop)
        hl_buf_printf(html, "<span>&#x25CB;</span>Loop %d - grid.cpp:%d-%d - app</td>", row, row,
                      row + 2);
    else
        hl_buf_printf(html,
                      "<span>&#x25BA;</span><span "
                      "tooltip_id=\"%d\">grid&lt;%d&gt;::step(std::vec...</span></td>",
                      function, function);
    hl_buf_puts(html, loop ? "<td></td>" : "<td>app</td>");
    for (size_t i = 0; i < HL_COUNT_OF(titles); i++) {
        open_cell(html, row, i + 2);
        hl_buf_puts(html, loop ? "0.01</td>" : "0.05</td>");
    }
    hl_buf_puts(html, "</tr>\n");
}

static void write_page(struct hl_buf *html)
{
    hl_buf_puts(html,
                "<html><head><title>OV - app - Functions and Loops</title></head><body><table "
                "id=\"_tree_table_1\"><tr><th>Name</th><th>Module</th>");
    for (size_t i = 0; i < HL_COUNT_OF(titles); i++)
        hl_buf_printf(html, "<th>%s</th>", titles[i]);
    hl_buf_puts(html, "</tr>\n");
    for (int row = 0; row < ROWS; row++)
        write_row(html, row);
    hl_buf_puts(html, "</table><script>\nvar tooltips_texts = [");
    for (int function = 0; function < ROWS / (LOOPS_IN_FUNCTION + 1); function++)
        hl_buf_printf(html,
                      "'grid&lt;%d&gt;::step(std::vector&lt;double, std::allocator&lt;double&gt; "
                      "&gt; const&amp;)',\n",
                      function);
    hl_buf_puts(html, "''];\n</script></body></html>\n");
}

static void parse_only(void *path)
{
    htmlParserCtxt *parser = htmlNewParserCtxt();
    *parser->sax = (htmlSAXHandler){ 0 };
    htmlCtxtReadFile(parser, path, "UTF-8", HTML_PARSE_RECOVER | HTML_PARSE_NONET);
    htmlFreeParserCtxt(parser);
}

static void load(void *path)
{
    struct hl_study study = { 0 };
    bench_load(&study, path);
    if (study.profiles.at[0]->nodes.count != ROWS)
        hl_fatal("the page lost rows");
    hl_study_free(&study);
}

int main(void)
{
    struct scratch scratch = { 0 };
    struct hl_buf html = { 0 };
    write_page(&html);
    void *path = (void *)scratch_write(&scratch, "fcts_and_loops.html", hl_buf_str(&html));

    bench_title("MAQAO's web page: %d rows, %.1f MB", ROWS, (double)html.length / 1e6);
    double parsing = bench_best(TRIES, parse_only, path), loading = bench_best(TRIES, load, path);
    bench_line("loading, over the HTML parser alone", "at most 2x", "%.2fx (%.0f ms, %.0f ms)",
               loading / parsing, loading * 1e3, parsing * 1e3);
    hl_buf_free(&html);
    scratch_free(&scratch);
    return 0;
}
