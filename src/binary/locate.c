#include "binary/locate.h"

#include <zlib.h>

#define DEBUG_DIRECTORY "/usr/lib/debug"

/* One file being looked for. It is known by its build id, else by its checksum, else by its age. */
struct quest {
    struct hl_elf *elf;
    const struct hl_search *search;
    struct hl_str build_id;
    const char *checksum; /* the four bytes of a CRC-32, or NULL */
    struct hl_buf path;
    bool saw_another;
};

bool hl_same_build_id(struct hl_str found, struct hl_str recorded)
{
    enum { LONGEST_RECORDED = 40 };
    found = hl_str_slice(found, 0, LONGEST_RECORDED);
    recorded = hl_str_slice(recorded, 0, LONGEST_RECORDED);
    while (hl_str_eat_end(&found, "00") || hl_str_eat_end(&recorded, "00"))
        continue;
    return found.length && hl_str_equal(found, recorded);
}

static bool is_the_one(const struct quest *quest)
{
    const struct hl_elf *elf = quest->elf;
    if (quest->build_id.length) {
        struct hl_buf found = { 0 };
        hl_elf_build_id(&found, elf);
        bool same = hl_same_build_id(hl_buf_str(&found), quest->build_id);
        hl_buf_free(&found);
        return same;
    }
    if (quest->checksum)
        return crc32_z(0, (const Bytef *)elf->image.at, elf->image.length) ==
               hl_little_endian(quest->checksum, 4);
    return elf->modified_at <= quest->search->recorded_at;
}

static bool keep_if_right(struct quest *quest)
{
    if (is_the_one(quest))
        return true;
    quest->saw_another = true;
    hl_elf_close(quest->elf);
    return false;
}

HL_PRINTF(2, 3) static bool try_path(struct quest *quest, const char *format, ...)
{
    hl_buf_cut(&quest->path, 0);
    HL_BUF_ADD_FORMATTED(&quest->path, format);
    return hl_elf_open(quest->elf, quest->path.at) && keep_if_right(quest);
}

static void add_build_id_path(struct hl_buf *out, struct hl_str build_id)
{
    hl_buf_printf(out, "/.build-id/%.*s/%.*s", HL_STR_ARG(hl_str_slice(build_id, 0, 2)),
                  HL_STR_ARG(hl_str_from(build_id, 2)));
}

void hl_cache_path(struct hl_buf *out, struct hl_str build_id, const char *file)
{
    const char *directory = getenv("PERF_BUILDID_DIR");
    hl_buf_puts(out, directory ? directory : getenv("HOME"));
    hl_buf_puts(out, directory ? "" : "/.debug");
    add_build_id_path(out, build_id);
    hl_buf_printf(out, "%s%s", file[0] ? "/" : "", file);
}

/* Before version 4.8, perf kept the file itself where its directory now is: that is `file` "". */
static bool try_cache(struct quest *quest, const char *file)
{
    hl_buf_cut(&quest->path, 0);
    hl_cache_path(&quest->path, quest->build_id, file);
    return quest->build_id.length && hl_elf_open(quest->elf, quest->path.at) &&
           keep_if_right(quest);
}

static bool try_debug_directory(struct quest *quest, const char *root)
{
    hl_buf_cut(&quest->path, 0);
    hl_buf_printf(&quest->path, "%s" DEBUG_DIRECTORY, root);
    add_build_id_path(&quest->path, quest->build_id);
    hl_buf_puts(&quest->path, ".debug");
    return quest->build_id.length && hl_elf_open(quest->elf, quest->path.at) &&
           keep_if_right(quest);
}

/* Another system has other files at the same paths, and their age tells nothing. */
static bool may_be_another_systems(const struct hl_search *search, struct hl_str path)
{
    return !search->same_release && (hl_str_starts(path, "/usr/") || hl_str_starts(path, "/lib") ||
                                     hl_str_starts(path, "/bin/") || hl_str_starts(path, "/sbin/"));
}

static bool find_vdso(struct quest *quest)
{
    const struct hl_search *search = quest->search;
    return try_cache(quest, "vdso") ||
           ((quest->build_id.length || (search->same_host && search->same_release)) &&
            hl_elf_open_own_vdso(quest->elf) && keep_if_right(quest));
}

static bool find_file(struct quest *quest, struct hl_str path)
{
    const char *symfs = quest->search->symfs;
    bool has_id = quest->build_id.length;
    if (hl_str_eat_end(&path, " (deleted)") && !has_id)
        return false;
    bool path_holds_here =
        hl_str_starts(path, "/") && (has_id || !may_be_another_systems(quest->search, path));
    if (symfs[0] && (try_path(quest, "%s/%.*s", symfs, HL_STR_ARG(path)) ||
                     try_path(quest, "%s/%.*s", symfs, HL_STR_ARG(hl_str_base_name(path)))))
        return true;
    /* The recorded path comes before the cache, whose copy may not have the date of the build. */
    return (path_holds_here && try_path(quest, "%.*s", HL_STR_ARG(path))) ||
           try_cache(quest, "elf") || try_cache(quest, "");
}

enum hl_located hl_locate_binary(struct hl_elf *binary, const struct hl_search *search,
                                 struct hl_str path, struct hl_str build_id)
{
    struct quest quest = { .elf = binary, .search = search, .build_id = build_id };
    bool found = hl_str_is(path, "[vdso]") ? find_vdso(&quest) : find_file(&quest, path);
    hl_buf_free(&quest.path);
    if (!found)
        return quest.saw_another ? HL_NOT_THE_SAME : HL_MISSING;
    return build_id.length || binary->copy ? HL_FOUND : HL_FOUND_BY_DATE;
}

static bool try_link_under(struct quest *quest, const char *root, struct hl_str path,
                           const char *link)
{
    struct hl_str place = hl_str_slice(path, 0, path.length - hl_str_base_name(path).length);
    return try_path(quest, "%s%.*s%s", root, HL_STR_ARG(place), link) ||
           try_path(quest, "%s%.*s.debug/%s", root, HL_STR_ARG(place), link) ||
           try_path(quest, "%s" DEBUG_DIRECTORY "%.*s%s", root, HL_STR_ARG(place), link);
}

/* .gnu_debuglink holds a file's name, and ends in its checksum. */
static bool follow_debug_link(struct quest *quest, const struct hl_elf *binary, struct hl_str path)
{
    struct hl_str link = hl_elf_section_bytes(binary, ".gnu_debuglink");
    if (link.length < 4 || hl_str_find_byte(link, '\0') == HL_NOT_FOUND)
        return false;
    const char *symfs = quest->search->symfs;
    quest->checksum = link.at + link.length - 4;
    return (symfs[0] && (try_link_under(quest, symfs, path, link.at) ||
                         try_path(quest, "%s/%s", symfs, link.at))) ||
           try_link_under(quest, "", path, link.at);
}

static bool try_debug_directories(struct quest *quest)
{
    return try_debug_directory(quest, quest->search->symfs) || try_debug_directory(quest, "");
}

bool hl_locate_debug_file(struct hl_elf *debug, const struct hl_search *search,
                          const struct hl_elf *binary, struct hl_str path)
{
    struct hl_buf build_id = { 0 };
    hl_elf_build_id(&build_id, binary);
    struct quest quest = { .elf = debug, .search = search, .build_id = hl_buf_str(&build_id) };
    bool found = try_debug_directories(&quest) || try_cache(&quest, "debug") ||
                 follow_debug_link(&quest, binary, path);
    /* The binary may have been stripped since perf made its copy. */
    if (!found && try_cache(&quest, "elf")) {
        found = debug->image.length > binary->image.length;
        if (!found)
            hl_elf_close(debug);
    }
    hl_buf_free(&quest.path);
    hl_buf_free(&build_id);
    return found;
}

bool hl_locate_common_file(struct hl_elf *common, const struct hl_search *search, const char *path,
                           struct hl_str build_id_bytes)
{
    struct hl_buf build_id = { 0 };
    hl_add_hex(&build_id, build_id_bytes);
    struct quest quest = { .elf = common, .search = search, .build_id = hl_buf_str(&build_id) };
    bool found = build_id.length &&
                 (try_debug_directories(&quest) || try_path(&quest, "%s/%s", search->symfs, path) ||
                  try_path(&quest, "%s", path));
    hl_buf_free(&quest.path);
    hl_buf_free(&build_id);
    return found;
}
