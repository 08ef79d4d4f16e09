#include "cli/options.h"
#include "hotloop/report/report.h"

#include <locale.h>

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    struct hl_request request;
    struct hl_error err;
    struct hl_study study = { 0 };
    bool ok = hl_parse_request(&request, argc, argv, &err);
    for (size_t i = 0; ok && i < request.inputs.count; i++)
        ok = hl_load(&study, request.inputs.at[i].path, &request.load, &err);
    if (ok) {
        struct hl_view view;
        struct hl_output output = { .file = stdout };
        hl_study_complete(&study, HL_NEED_NAMES);
        ok = hl_view_init(&view, &study, &request.view, &err);
        if (ok)
            (request.format == HL_FORMAT_JSON  ? hl_report_json
             : request.format == HL_FORMAT_CSV ? hl_report_csv
                                               : hl_report_text)(&view, &output);
        hl_view_free(&view);
    }
    if (!ok)
        fprintf(stderr, "hotloop: %s\n", err.text);
    hl_study_free(&study);
    hl_request_free(&request);
    return ok ? 0 : 2;
}
