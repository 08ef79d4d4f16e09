#include "hotloop/report/annotate.h"

#include "cli/commands.h"

static enum hl_status annotate(struct hl_session *session, struct hl_view *view)
{
    const struct hl_request *request = &session->request;
    return hl_report_annotations(view, request->function, request->format, &session->output,
                                 &session->err)
               ? HL_EXIT_OK
               : HL_EXIT_ERROR;
}

enum hl_status hl_command_annotate(struct hl_session *session)
{
    const struct hl_request *request = &session->request;
    if (!request->inputs.count)
        hl_fail(&session->err, "name a function and a profile: hotloop annotate FUNCTION INPUT...");
    else if (request->format == HL_FORMAT_FOLDED)
        hl_fail(&session->err, "--format folded: not a format of `hotloop annotate`");
    else
        return hl_with_view(session, annotate);
    return HL_EXIT_ERROR;
}
