#include "binary/spares.h"

/* Inflated DWARF is large, so only a few are kept. */
enum { MOST_BINARIES = 8, SLOW_TO_OPEN = 256 << 10 };

struct spare {
    struct hl_binary binary;
    struct hl_debug_info info;
};

struct hl_spares {
    HL_VEC(struct spare) binaries;
    struct hl_kernel kernel;
};

struct hl_spares *hl_spares_new(void)
{
    return HL_NEW(struct hl_spares, 1);
}

void hl_spares_free(struct hl_spares *spares)
{
    if (!spares)
        return;
    HL_EACH (struct spare, spare, &spares->binaries)
        hl_leave_binary(NULL, &spare->binary, &spare->info);
    HL_VEC_FREE(&spares->binaries);
    hl_kernel_free(&spares->kernel);
    free(spares);
}

void hl_leave_binary(struct hl_spares *spares, struct hl_binary *binary, struct hl_debug_info *info)
{
    if (spares && info->inflated > SLOW_TO_OPEN && spares->binaries.count < MOST_BINARIES) {
        HL_PUSH(&spares->binaries, (struct spare){ *binary, *info });
        *binary = (struct hl_binary){ 0 };
        *info = (struct hl_debug_info){ 0 };
    }
    hl_debug_info_close(info);
    hl_binary_close(binary);
}

static bool is_same_build(const struct hl_binary *a, const struct hl_binary *b)
{
    struct hl_buf a_id = { 0 }, b_id = { 0 };
    hl_elf_build_id(&a_id, &a->elf);
    hl_elf_build_id(&b_id, &b->elf);
    bool same = hl_same_build_id(hl_buf_str(&a_id), hl_buf_str(&b_id));
    hl_buf_free(&a_id);
    hl_buf_free(&b_id);
    return same;
}

bool hl_take_binary(struct hl_spares *spares, struct hl_binary *binary, struct hl_debug_info *info)
{
    for (size_t i = 0; spares && i < spares->binaries.count; i++) {
        struct spare *spare = &spares->binaries.at[i];
        if (hl_binary_was_overwritten(&spare->binary) || !is_same_build(&spare->binary, binary))
            continue;
        hl_binary_close(binary);
        *binary = spare->binary;
        *info = spare->info;
        *spare = spares->binaries.at[--spares->binaries.count];
        return true;
    }
    return false;
}

void hl_leave_kernel(struct hl_spares *spares, struct hl_kernel *kernel)
{
    if (spares && !kernel->list && kernel->symbols.all.count) {
        hl_kernel_free(&spares->kernel);
        spares->kernel = *kernel;
        kernel->symbols = (struct hl_symbols){ 0 };
    }
    hl_kernel_free(kernel);
}

struct hl_kernel *hl_spare_kernel(struct hl_spares *spares)
{
    return spares && spares->kernel.symbols.all.count ? &spares->kernel : NULL;
}
