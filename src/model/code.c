#include "hotloop/model/code.h"

void hl_codes_free(struct hl_codes *codes)
{
    if (!codes)
        return;
    for (size_t i = 0; i < codes->all.count; i++) {
        struct hl_code *code = codes->all.at[i];
        hl_buf_free(&code->bytes);
        HL_VEC_FREE(&code->stretches);
        HL_VEC_FREE(&code->labels);
        free(code);
    }
    HL_VEC_FREE(&codes->all);
    HL_VEC_FREE(&codes->checksums);
    free(codes);
}
