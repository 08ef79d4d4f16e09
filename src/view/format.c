/* Figures as text. */
#include "hotloop/view/format.h"

#include "hotloop/base/digits.h"
#include "hotloop/base/text.h"

static bool try_figure(struct hl_buf *out, double value, int decimals, const char *suffix,
                       int width)
{
    size_t start = out->length;
    for (; decimals >= 0; decimals--) {
        bool is_minus_zero = value == 0 || (value < 0 && -value * pow(10, decimals) < 0.5);
        hl_buf_fixed(out, is_minus_zero ? 0 : value, decimals);
        hl_buf_puts(out, suffix);
        if ((int)(out->length - start) <= width)
            return true;
        hl_buf_cut(out, start);
    }
    return false;
}

void hl_format_figure(struct hl_buf *out, double value, int decimals, int width)
{
    static const char *const suffixes[] = { "k", "M", "G", "T", "P", "E" };
    if (!isfinite(value)) {
        hl_buf_puts(out, "-");
        return;
    }
    if (fabs(value) < 1e5 && try_figure(out, value, decimals, "", width))
        return;
    for (size_t i = 0; i < HL_COUNT_OF(suffixes); i++) {
        value /= 1000;
        double size = fabs(value);
        if (size >= 0.9995 && size < 999.5 &&
            try_figure(out, value, size < 9.995 ? 2 : size < 99.95, suffixes[i], width))
            return;
    }
    hl_buf_puts(out, "#");
}

void hl_format_value(struct hl_buf *out, const struct hl_view *view, hl_measure measure,
                     double value, int width)
{
    enum { MOST_DECIMALS = 9 };
    const struct hl_metric_info *info = hl_view_metric(view, measure);
    enum hl_unit unit = info->unit;
    int decimals = unit == HL_UNIT_SECONDS ? view->second_decimals : 2;
    if (unit == HL_UNIT_WHOLE && (fabs(value) >= 100 || fabs(value - round(value)) < 0.005))
        decimals = 0;
    /* A formula's figures can be of any size: the small ones keep two digits. */
    if (info->formula && unit == HL_UNIT_RATE && value != 0 && fabs(value) < 0.1)
        decimals = (int)fmin(1 - floor(log10(fabs(value))), MOST_DECIMALS);
    /* A sum of an input's rounded shares can pass the whole. */
    if (unit == HL_UNIT_PERCENT && info->adds && value > 100 && value < 101)
        value = 100;
    hl_format_figure(out, unit == HL_UNIT_SECONDS && view->in_milliseconds ? 1000 * value : value,
                     decimals, width);
}

void hl_format_amount(struct hl_buf *out, const struct hl_view *view, uint32_t run,
                      hl_measure measure, double value)
{
    hl_measure metric = hl_measure_metric(measure);
    const struct hl_event *event = hl_run_figures(&view->tree, run)->event;
    hl_format_value(out, view, measure, value, HL_ANY_WIDTH);
    if (hl_view_metric(view, metric)->unit == HL_UNIT_PERCENT)
        hl_buf_puts(out, "%");
    else if (hl_view_metric(view, metric)->unit == HL_UNIT_SECONDS)
        hl_buf_puts(out, view->in_milliseconds ? " ms" : " s");
    else if (metric == HL_SAMPLES)
        hl_buf_puts(out, " samples");
    else if ((metric == HL_COUNT || metric == HL_SELF_COUNT) && event &&
             (event->unit || event->name))
        hl_buf_printf(out, " %s",
                      hl_name_text(view->tree.names, event->unit ? event->unit : event->name));
}

static bool includes_sleep(const struct hl_view *view, hl_measure measure)
{
    if (measure >= HL_MEASURES || hl_measure_metric(measure) != HL_CPU_TIME ||
        view->tree.on_devices)
        return false;
    for (uint32_t run = 0; run < hl_view_runs(view); run++) {
        const struct hl_event *event = hl_run_figures(&view->tree, run)->event;
        if (event && event->counts_sleep)
            return true;
    }
    return false;
}

void hl_format_title(struct hl_buf *out, const struct hl_view *view, hl_measure measure)
{
    enum hl_stat stat = hl_measure_stat(measure);
    hl_buf_printf(out, "%s%s%s",
                  includes_sleep(view, measure) ? "thread time (s)"
                                                : hl_view_metric(view, measure)->title,
                  stat == HL_PLAIN ? "" : ", ", hl_stat_name(stat));
}

void hl_format_mode(struct hl_buf *out, const struct hl_view *view)
{
    static const char *const modes[HL_MODES] = { "", ", difference", ", ratio" };
    hl_buf_printf(out, "%s%s", view->tree.query.per_step ? " per step" : "", modes[view->mode]);
}

void hl_format_heading(struct hl_buf *out, const struct hl_view *view, hl_measure measure)
{
    enum { WIDEST = 24 };
    enum hl_stat stat = hl_measure_stat(measure);
    struct hl_str heading =
        hl_str_of(stat != HL_PLAIN                ? hl_stat_name(stat)
                  : includes_sleep(view, measure) ? "thr s"
                                                  : hl_view_metric(view, measure)->heading);
    if (hl_text_width(heading) <= WIDEST) {
        hl_buf_add(out, heading);
        return;
    }
    /* Long names of events differ at either end. */
    hl_buf_add(out, hl_text_head(heading, WIDEST / 2 - 1));
    hl_buf_puts(out, "…");
    hl_buf_add(out, hl_text_tail(heading, WIDEST / 2));
}
