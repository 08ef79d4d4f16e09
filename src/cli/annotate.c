#include "hotloop/report/annotate.h"

#include "cli/annotate.h"
#include "cli/commands.h"
#include "hotloop/model/symbol.h"

static bool has_function(const struct hl_profile *profile, const char *wanted)
{
    struct hl_names *names = profile->names;
    HL_EACH (const struct hl_node, node, &profile->nodes) {
        if (node->kind != HL_FUNCTION)
            continue;
        struct hl_str name = hl_name_str(names, hl_readable_name(names, node->name));
        if (hl_str_is(hl_name_str(names, node->name), wanted) || hl_str_is(name, wanted) ||
            hl_str_is(hl_split_name(name).base, wanted))
            return true;
    }
    return false;
}

bool hl_all_profiles_name(struct hl_study *study, const char *function)
{
    for (size_t p = 0; p < study->profiles.count; p++) {
        if (!has_function(study->profiles.at[p], function))
            return false;
    }
    return true;
}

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
