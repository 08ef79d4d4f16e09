#include "cli/commands.h"
#include "hotloop/base/text.h"
#include "hotloop/model/symbol.h"

void hl_complain(const char *format, ...)
{
    struct hl_buf raw = { 0 }, clean = { 0 };
    HL_BUF_ADD_FORMATTED(&raw, format);
    hl_text_clean(&clean, hl_buf_str(&raw), false);
    fprintf(stderr, "hotloop: %s\n", clean.at);
    hl_buf_free(&raw);
    hl_buf_free(&clean);
}

bool hl_session_load(struct hl_session *session)
{
    struct hl_request *request = &session->request;
    if (!request->inputs.count)
        return hl_fail(&session->err, "name a profile to read (see hotloop --help)");
    session->study.rules = session->config.rules.at;
    session->study.rule_count = session->config.rules.count;
    session->study.metrics = session->config.metrics;
    session->config.metrics = (struct hl_metrics){ 0 };
    request->load.progress = hl_progress_show;
    request->load.progress_context = &session->progress;
    bool loaded = hl_load_inputs(&session->study, request->inputs.at, request->inputs.count,
                                 &request->load, &session->err);
    hl_progress_end(&session->progress);
    return loaded;
}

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

/* If so, annotating it need not wait for the names of modules that hardly count. */
static bool all_have_function(const struct hl_study *study, const char *function)
{
    for (size_t p = 0; p < study->profiles.count; p++) {
        if (!has_function(study->profiles.at[p], function))
            return false;
    }
    return true;
}

bool hl_session_load_whole(struct hl_session *session)
{
    struct hl_study *study = &session->study;
    session->request.load.needs_all_names = !session->request.function;
    if (session->request.inputs.count == 1)
        session->request.load.only_input = session->request.inputs.at[0].path;
    if (!hl_session_load(session))
        return false;
    if (!session->request.function || !all_have_function(study, session->request.function))
        hl_study_complete(study, HL_NEED_NAMES);
    if (session->request.has_level)
        hl_study_complete(study, HL_NEED_THREADS);
    hl_note_list notes = { 0 };
    hl_study_notes(study, &notes);
    HL_EACH (const struct hl_note, note, &notes)
        hl_complain("%s: %s", hl_name_text(&study->names, note->path),
                    hl_name_text(&study->names, note->text));
    HL_VEC_FREE(&notes);
    return true;
}
