#include "read/perf_data/header.h"

#include "read/perf_data/features.h"

#include <unistd.h>

/* Offsets in the header. A section is an offset and a size. */
enum {
    SIZE_AT = 8,
    PIPE_HEADER_SIZE = 16,
    ATTR_SIZE_AT = 16,
    ATTRS_AT = 24,
    DATA_AT = 40,
    FEATURES_AT = 72,
    HEADER_SIZE = 104,
    SECTION_SIZE = 16
};

/* No section is larger, and a stream is not held in memory further than this to get at one. */
enum { FURTHEST_REACH = 256 << 20 };

bool hl_perf_has_magic(struct hl_str head)
{
    return hl_str_starts(head, "PERFILE2") || hl_str_starts(head, "2ELIFREP") ||
           hl_str_starts(head, "PERFFILE");
}

/* Copies bytes that the source has not passed yet, without moving it. */
static bool copy_bytes(struct hl_source *source, uint64_t offset, uint64_t size, struct hl_buf *to)
{
    enum { BLOCK = 16 << 10 };
    hl_buf_cut(to, 0);
    if (size > FURTHEST_REACH || offset > INT64_MAX - FURTHEST_REACH)
        return false;
    int file = hl_source_plain_file(source);
    if (file >= 0) {
        char block[BLOCK];
        ssize_t got;
        while (to->length < size && (got = pread(file, block, HL_MIN(BLOCK, size - to->length),
                                                 (off_t)(offset + to->length))) > 0)
            hl_buf_add(to, (struct hl_str){ block, (size_t)got });
    } else if (offset - hl_source_offset(source) <= FURTHEST_REACH - size) {
        size_t ahead = (size_t)(offset - hl_source_offset(source));
        hl_buf_add(to, hl_str_slice(hl_source_peek(source, ahead + size), ahead, ahead + size));
    }
    return to->length == size;
}

static bool copy_section(struct hl_source *source, struct hl_str section, struct hl_buf *to)
{
    return copy_bytes(source, u64_at(section, 0), u64_at(section, WORD), to);
}

/* Each entry is an attribute, then the section that holds its ids. */
static bool read_attrs(struct hl_source *source, struct perf_recording *recording,
                       struct hl_str header, struct hl_error *err)
{
    uint64_t entry_size = u64_at(header, ATTR_SIZE_AT), id_bytes = 0;
    struct hl_buf entries = { 0 }, ids = { 0 };
    bool ok = entry_size >= SHORTEST_ATTR + SECTION_SIZE &&
              copy_section(source, hl_str_from(header, ATTRS_AT), &entries) &&
              entries.length >= entry_size;
    for (struct hl_str rest = hl_buf_str(&entries); ok && rest.length >= entry_size;) {
        struct hl_str attr = take_bytes(&rest, entry_size - SECTION_SIZE);
        ok = copy_section(source, take_bytes(&rest, SECTION_SIZE), &ids) &&
             (id_bytes += ids.length) <= FURTHEST_REACH &&
             hl_perf_recording_add_attr(recording, attr, hl_buf_str(&ids));
    }
    hl_buf_free(&entries);
    hl_buf_free(&ids);
    return ok || hl_source_fail(source, err, "the list of events is cut short or damaged");
}

bool hl_perf_read_header(struct hl_source *source, struct perf_recording *recording,
                         struct perf_header *header, struct hl_error *err)
{
    char copy[HEADER_SIZE] = { 0 };
    struct hl_str bytes = hl_str_slice(hl_source_peek(source, sizeof copy), 0, sizeof copy);
    bytes.at = memcpy(copy, bytes.at, bytes.length);
    *header = (struct perf_header){ .data_end = UINT64_MAX };
    if (!hl_str_starts(bytes, "PERFILE2"))
        return hl_source_fail(
            source, err, "this recording is from %s; make text of it there with `perf script`",
            bytes.at[0] == 'P' ? "a perf older than 2012" : "a big-endian machine");
    if (u64_at(bytes, SIZE_AT) == PIPE_HEADER_SIZE)
        return hl_source_skip(source, PIPE_HEADER_SIZE);
    if (bytes.length < HEADER_SIZE)
        return hl_source_fail(source, err, "the recording ends within its header");
    if (!read_attrs(source, recording, bytes, err))
        return false;

    uint64_t start = u64_at(bytes, DATA_AT), size = u64_at(bytes, DATA_AT + WORD);
    if (start < HEADER_SIZE || size >= UINT64_MAX - start || !hl_source_skip(source, start))
        return hl_source_fail(source, err, "the header is damaged, or the recording ends after it");
    header->features = u64_at(bytes, FEATURES_AT);
    header->unfinished = size == 0;
    if (size)
        header->data_end = start + size;
    return true;
}

/* They start with a table that has a section for each feature that is present, in order. */
bool hl_perf_read_features(struct hl_source *source, struct perf_recording *recording,
                           const struct perf_header *header)
{
    if (header->data_end == UINT64_MAX)
        return true;
    if (hl_source_plain_file(source) < 0)
        hl_source_skip(source,
                       header->data_end - HL_MIN(header->data_end, hl_source_offset(source)));
    struct hl_buf section = { 0 }, body = { 0 };
    uint64_t at = header->data_end;
    bool ok = true;
    for (unsigned feature = 0; feature <= LAST_FEATURE_READ; feature++) {
        if (!(header->features >> feature & 1))
            continue;
        if (copy_bytes(source, at, SECTION_SIZE, &section) &&
            copy_section(source, hl_buf_str(&section), &body))
            hl_perf_take_feature(recording, feature, hl_buf_str(&body));
        else
            ok = false;
        at += SECTION_SIZE;
    }
    hl_buf_free(&section);
    hl_buf_free(&body);
    return ok;
}
