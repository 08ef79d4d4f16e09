#include "binary/shortfalls.h"

#include "hotloop/base/sort.h"

static const struct wording {
    const char *what, *remedy;
    double least_share; /* that is worth a note */
} wordings[HL_SHORTFALLS] = {
    [HL_BINARY_MISSING] = { "Binary not found, so no names",
                            "Copy the recorded files to a directory, and add --symfs DIR.", 0.001 },
    [HL_BINARY_CHANGED] = { "Binary changed since the recording, so no names",
                            "Put the recorded build in a directory and add --symfs DIR, or record "
                            "again.",
                            0.001 },
    [HL_BINARY_UNCHECKED] = { "No build id, so the binary is trusted for being older than the "
                              "recording",
                              "To be sure, record with --buildid-mmap.", 0 },
    [HL_DEBUG_DATA_MISSING] = { "No debug data, so no source lines",
                                "Compile with -g, or install the library's debug package.", 0.005 },
    [HL_KERNEL_UNKNOWN] = { "No symbols of the recorded kernel, so no names",
                            "They need the same kernel, and a /proc/kallsyms that shows addresses.",
                            0.005 },
    [HL_JIT_MAP_MISSING] = { "No list of the code made at run time, so no names",
                             "Have the runtime write /tmp/perf-PID.map; on another host, copy it "
                             "to DIR/tmp and add --symfs DIR.",
                             0.001 },
};

void hl_add_shortfall(struct hl_shortfalls *shortfalls, enum hl_shortfall cause,
                      hl_module_id module, double share)
{
    while (shortfalls->shares[cause].count <= module)
        HL_PUSH(&shortfalls->shares[cause], HL_UNKNOWN);
    double *sum = &shortfalls->shares[cause].at[module];
    *sum = hl_known_or(*sum, 0) + share;
    shortfalls->changed[cause] = true;
}

static void add_share(struct hl_buf *out, double share)
{
    if (share < 0.001)
        hl_buf_puts(out, "under 0.1%");
    else
        hl_buf_printf(out, "%.1f%%", 100 * share);
}

/* "app (70.0%), libm.so.6 (2.1%), libz.so.1 (0.3%) and 4 more" */
static void add_modules(struct hl_buf *out, const struct hl_profile *profile, const double *shares,
                        struct hl_keyed *modules, size_t count)
{
    enum { MOST_LISTED = 3 };
    hl_sort_keyed(modules, count);
    for (size_t i = 0; i < count && i < MOST_LISTED; i++) {
        hl_buf_puts(out, i ? ", " : "");
        hl_buf_add(out, hl_name_str(profile->names, profile->modules.at[modules[i].item].name));
        if (count > 1) {
            hl_buf_puts(out, " (");
            add_share(out, shares[modules[i].item]);
            hl_buf_puts(out, ")");
        }
    }
    if (count > MOST_LISTED)
        hl_buf_printf(out, " and %zu more", count - MOST_LISTED);
}

/* 0 if it is not worth one. */
static hl_name word_note(const struct hl_shortfalls *shortfalls, enum hl_shortfall cause,
                         const struct hl_profile *profile)
{
    const double *shares = shortfalls->shares[cause].at;
    struct hl_keyed *modules = HL_NEW(struct hl_keyed, shortfalls->shares[cause].count);
    size_t count = 0;
    double total = 0;
    for (hl_module_id module = 0; module < shortfalls->shares[cause].count; module++) {
        if (!hl_known(shares[module]))
            continue;
        modules[count++] = (struct hl_keyed){ hl_sort_key(shares[module], true), module };
        total += shares[module];
    }
    struct hl_buf text = { 0 };
    if (total >= wordings[cause].least_share) {
        hl_buf_printf(&text, "%s, for ", wordings[cause].what);
        add_share(&text, total);
        hl_buf_puts(&text, " of the cost: ");
        add_modules(&text, profile, shares, modules, count);
        hl_buf_printf(&text, ". %s", wordings[cause].remedy);
    }
    hl_name note = hl_intern(profile->names, hl_buf_str(&text));
    hl_buf_free(&text);
    free(modules);
    return note;
}

void hl_note_shortfalls(struct hl_shortfalls *shortfalls, struct hl_profile *profile)
{
    for (enum hl_shortfall cause = 0; cause < HL_SHORTFALLS; cause++) {
        hl_name note = shortfalls->changed[cause] ? word_note(shortfalls, cause, profile) : 0;
        shortfalls->changed[cause] = false;
        if (!note)
            continue;
        size_t at = 0;
        while (at < profile->notes.count && profile->notes.at[at] != shortfalls->notes[cause])
            at++;
        if (at == profile->notes.count)
            HL_PUSH(&profile->notes, note);
        profile->notes.at[at] = shortfalls->notes[cause] = note;
    }
}

void hl_shortfalls_free(struct hl_shortfalls *shortfalls)
{
    for (enum hl_shortfall cause = 0; cause < HL_SHORTFALLS; cause++)
        HL_VEC_FREE(&shortfalls->shares[cause]);
}
