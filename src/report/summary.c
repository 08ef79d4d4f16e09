#include "hotloop/view/header.h"
#include "report/prose.h"

void hl_report_summary(const struct hl_view *view, const struct hl_output *output, bool markdown)
{
    struct hl_findings findings;
    hl_view_findings(view, HL_NONE, &findings);
    for (size_t i = 0; i < findings.count; i++) {
        hl_write_paragraph(output, markdown, HL_LEAD, hl_str_of(findings.at[i].sentence));
        hl_write_paragraph(output, markdown, HL_DETAIL, hl_str_of(findings.at[i].explanation));
    }
    if (!findings.count)
        hl_write_paragraph(output, markdown, HL_LEAD, HL_STR("Nothing stands out."));
    hl_findings_free(&findings);
}
