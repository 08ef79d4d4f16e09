/* A pack, as `hotloop pack` and `hotloop record` write it. */
#include "read/pack.h"

#include "read/reader.h"

struct hl_pack *hl_open_pack_in(struct hl_source *source, struct hl_error *err)
{
    struct hl_str bytes;
    if (!hl_source_rest(source, (size_t)HL_LARGEST_PACK_MB << 20, &bytes, err))
        return NULL;
    return hl_pack_open(bytes, hl_source_path(source), err);
}

static bool probe(const struct hl_source *source)
{
    return hl_is_pack(hl_source_head(source));
}

static bool read_pack(struct hl_source *source, struct hl_builder *builder, struct hl_error *err)
{
    struct hl_pack *pack = hl_open_pack_in(source, err);
    bool ok = pack && hl_pack_read_profiles(pack, builder, err) && hl_pack_read_code(pack, err);
    hl_pack_close(pack);
    return ok;
}

const struct hl_reader hl_pack_reader = {
    .name = "pack", .title = "hotloop pack", .probe = probe, .read = read_pack
};
