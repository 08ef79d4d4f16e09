/* Users' text in Markdown, where it must stay text. */
#ifndef HOTLOOP_SRC_REPORT_MARKDOWN_H
#define HOTLOOP_SRC_REPORT_MARKDOWN_H

#include "hotloop/base/str.h"

/* As running text, with all that could be markup escaped. */
void hl_markdown_text(struct hl_buf *out, struct hl_str text);

#endif
