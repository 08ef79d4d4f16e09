#include "hotloop/report/report.h"

#include "cli/commands.h"

enum hl_status hl_command_report(struct hl_session *session)
{
    static void (*const writers[HL_FORMATS])(struct hl_view *, const struct hl_output *) = {
        [HL_FORMAT_TEXT] = hl_report_text,
        [HL_FORMAT_CSV] = hl_report_csv,
        [HL_FORMAT_JSON] = hl_report_json,
        [HL_FORMAT_MARKDOWN] = hl_report_markdown,
    };
    if (!hl_session_load_whole(session))
        return HL_EXIT_ERROR;
    struct hl_view view;
    bool ok = hl_view_init(&view, &session->study, &session->request.view, &session->err);
    if (ok)
        writers[session->request.format](&view, &session->output);
    hl_view_free(&view);
    return ok ? HL_EXIT_OK : HL_EXIT_ERROR;
}
