/* What --format chooses among. */
#ifndef HOTLOOP_REPORT_FORMAT_H
#define HOTLOOP_REPORT_FORMAT_H

enum hl_format {
    HL_FORMAT_TEXT,
    HL_FORMAT_CSV,
    HL_FORMAT_JSON,
    HL_FORMAT_MARKDOWN,
    HL_FORMAT_FOLDED,
    HL_FORMATS
};

#endif
