#include "hotloop/analysis/source_file.h"

#include "hotloop/base/directory.h"
#include "hotloop/model/code.h"

#include <errno.h>
#include <fcntl.h>
#include <md5.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEXT(token) #token
#define NUMBER_TEXT(macro) TEXT(macro)

/* What is known of the file that was compiled, and the best candidate for it so far. */
struct hunt {
    struct hl_source_file *best;
    const char *input;  /* the path of the profile */
    const uint8_t *md5; /* or NULL */
    const struct hl_profile *profile;
    hl_module_id module;
    bool best_was_supplied;
};

static enum hl_source_state judge(const struct hunt *hunt, const struct hl_source_file *source)
{
    if (!hunt->md5) {
        int64_t built_at = hl_date_of_build(hunt->profile, hunt->module);
        return built_at && source->modified_at > built_at ? HL_SOURCE_NEWER : HL_SOURCE_TRUSTED;
    }
    MD5_CTX context;
    uint8_t md5[MD5_DIGEST_LENGTH];
    MD5Init(&context);
    MD5Update(&context, (const uint8_t *)hl_buf_str(&source->text).at, source->text.length);
    MD5Final(md5, &context);
    return memcmp(md5, hunt->md5, sizeof md5) == 0 ? HL_SOURCE_VERIFIED : HL_SOURCE_CHANGED;
}

/* The input chooses the path, so that must not lead to a key, a history or a mailbox. */
static bool is_source_name(struct hl_str path)
{
    struct hl_str extensions = HL_STR(
        "c cc cp cpp cxx c++ cppm ixx h hh hp hpp hxx h++ tcc tpp txx inl ipp inc def i ii "
        "f f77 f90 f95 f03 f08 f18 for ftn fpp fypp fh i90 h90 cuf cu cuh hip cl ispc upc chpl s "
        "sx asm "
        "y yy l ll rs go zig d nim swift m mm adb ads pas ml hs jl r py pyx pxd pxi java kt scala "
        "clj groovy cs js mjs cjs jsx ts tsx php rb pl pm lua erl ex");
    struct hl_str stem, extension, known;
    if (!hl_str_split_last(hl_str_base_name(path), '.', &stem, &extension))
        return hl_str_has(path, "/include/"); /* as <vector> is */
    while (stem.length && hl_str_next_word(&extensions, &known)) {
        if (known.length == extension.length && hl_str_find_nocase(extension, known) == 0)
            return true;
    }
    return false;
}

/* Whether another user owns the input or, if it is a directory, a file in it. */
static bool is_another_users(const char *input)
{
    struct stat status;
    if (stat(input, &status) != 0 && fstat(STDIN_FILENO, &status) != 0)
        return true;
    bool found = status.st_uid != geteuid();
    struct hl_directory files = hl_directory_list(input);
    struct hl_buf path = { 0 };
    for (size_t i = 0; !found && i < files.names.count; i++) {
        hl_buf_cut(&path, 0);
        hl_buf_printf(&path, "%s/%s", input, files.names.at[i]);
        found = stat(path.at, &status) == 0 && status.st_uid != geteuid();
    }
    hl_buf_free(&path);
    hl_directory_free(&files);
    return found;
}

/* Takes no more than `size` bytes, since some files under /proc never end. */
static bool read_text(struct hl_buf *text, const char *path, size_t size)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return false;
    char block[1 << 16];
    ssize_t got;
    while ((got = read(fd, block, HL_MIN(sizeof block, size - text->length))) > 0)
        hl_buf_add(text, (struct hl_str){ block, (size_t)got });
    close(fd);
    return got == 0;
}

static bool read_source(struct hl_source_file *source, const char *path)
{
    struct stat status;
    /* Most candidates do not exist, and realpath() asks the file system about each directory. */
    char *absolute = access(path, F_OK) == 0 ? realpath(path, NULL) : NULL;
    if (!absolute || stat(absolute, &status) != 0) {
        source->obstacle = errno == EACCES ? "cannot be read" : NULL;
    } else if (!S_ISREG(status.st_mode)) {
        source->obstacle = "is not a regular file";
    } else if (!is_source_name(hl_str_of(absolute))) {
        source->obstacle = "is not named as a source file is, so it is not read";
    } else if (status.st_size > (off_t)HL_LARGEST_SOURCE_MB << 20) {
        source->obstacle = "is larger than " NUMBER_TEXT(HL_LARGEST_SOURCE_MB) " MB";
    } else if (!read_text(&source->text, absolute, (size_t)status.st_size)) {
        source->obstacle = "cannot be read";
    } else {
        hl_buf_puts(&source->path, absolute);
        source->modified_at = status.st_mtime;
    }
    free(absolute);
    return source->path.length > 0;
}

static void offer(struct hunt *hunt, const char *path, bool supplied)
{
    struct hl_source_file *best = hunt->best, found = { 0 };
    if (hl_source_is_sound(best))
        return;
    if (read_source(&found, path))
        found.state = judge(hunt, &found);
    if (found.state == HL_SOURCE_CHANGED && !supplied && is_another_users(hunt->input)) {
        hl_source_file_free(&found);
        found = (struct hl_source_file){
            .obstacle = "is not the file that was compiled, and the input is another user's"
        };
    }
    bool is_better = found.state == HL_SOURCE_MISSING
                         ? best->state == HL_SOURCE_MISSING && !best->obstacle
                         : hl_source_is_sound(&found) || !hunt->best_was_supplied;
    hl_source_file_free(is_better ? best : &found);
    if (is_better) {
        *best = found;
        hunt->best_was_supplied = supplied && found.state != HL_SOURCE_MISSING;
    }
}

static void offer_under(struct hunt *hunt, const char *directory, struct hl_str rest)
{
    struct hl_buf path = { 0 };
    hl_buf_printf(&path, "%s/%.*s", directory, HL_STR_ARG(rest));
    /* A path in the input, or one that climbs out of the directory, is not the user's choice. */
    offer(hunt, path.at,
          directory != hunt->input && !hl_str_starts(rest, "../") && !hl_str_has(rest, "/../"));
    hl_buf_free(&path);
}

static void try_mapping(struct hunt *hunt, const struct hl_source_mapping *mapping,
                        struct hl_str recorded)
{
    bool ends_a_name = hl_str_ends(hl_str_of(mapping->from), "/");
    if (hl_str_eat(&recorded, mapping->from) && (ends_a_name || hl_str_starts(recorded, "/")))
        offer_under(hunt, mapping->to, recorded);
}

/* For an input that gives only base names. A name that several files have is no guide. */
static void try_whole_tree(struct hunt *hunt, const char *directory, struct hl_str name)
{
    struct hl_directory files = hl_directory_list_below(directory);
    const char *match = NULL;
    size_t matches = 0;
    HL_EACH (const char *const, path, &files.names) {
        if (hl_str_equal(hl_str_base_name(hl_str_of(*path)), name) && !matches++)
            match = *path;
    }
    if (matches == 1)
        offer(hunt, match, true);
    else if (matches && hunt->best->state == HL_SOURCE_MISSING)
        hunt->best->obstacle = "is the name of several files";
    hl_directory_free(&files);
}

/* The path's ends, from the longest to its base name. */
static void try_directory(struct hunt *hunt, const char *directory, struct hl_str recorded)
{
    struct hl_str rest = recorded, first;
    do
        offer_under(hunt, directory, rest);
    while (hl_str_split(rest, '/', &first, &rest));
    if (rest.length == recorded.length && hunt->best->state == HL_SOURCE_MISSING)
        try_whole_tree(hunt, directory, recorded);
}

/* Compilers end a line at LF, CRLF or CR. */
static void index_lines(struct hl_source_file *source)
{
    struct hl_str text = hl_buf_str(&source->text);
    size_t at = hl_str_starts(text, "\xef\xbb\xbf") ? 3 : 0;
    while (at < text.length) {
        HL_PUSH(&source->starts, (uint32_t)at);
        while (at < text.length && text.at[at] != '\n' && text.at[at] != '\r')
            at++;
        at += hl_str_starts(hl_str_from(text, at), "\r\n") ? 2 : 1;
    }
}

static struct hunt start_hunt(struct hl_source_file *best, const struct hl_profile *profile,
                              hl_module_id module, hl_name file)
{
    *best = (struct hl_source_file){ 0 };
    return (struct hunt){ .best = best,
                          .input = hl_name_text(profile->names, profile->path),
                          .md5 = hl_checksum_of(profile, module, file),
                          .profile = profile,
                          .module = module };
}

static void finish_hunt(struct hunt *hunt, struct hl_str recorded,
                        const struct hl_source_search *search)
{
    /* A database of HPCToolkit holds copies of the sources, and names them from its own root. */
    if (!hl_str_starts(recorded, "/"))
        offer_under(hunt, hunt->input, recorded);
    offer(hunt, recorded.at, false);
    for (size_t i = 0; i < search->mapping_count; i++)
        try_mapping(hunt, &search->mappings[i], recorded);
    for (size_t i = 0; i < search->directories.count; i++)
        try_directory(hunt, search->directories.at[i], recorded);
    index_lines(hunt->best);
}

void hl_source_file_find(struct hl_source_file *source, const struct hl_profile *profile,
                         hl_module_id module, hl_name file, const struct hl_source_search *search)
{
    struct hunt hunt = start_hunt(source, profile, module, file);
    const struct hl_carried_source *carried = hl_carried_source_of(profile, file);
    if (carried) {
        hl_buf_add(&source->text, hl_buf_str(&carried->text));
        source->modified_at = carried->modified_at;
        source->state = judge(&hunt, source);
        hunt.best_was_supplied = true;
    }
    finish_hunt(&hunt, hl_name_str(profile->names, file), search);
}

void hl_source_file_find_on_disk(struct hl_source_file *source, const struct hl_profile *profile,
                                 hl_module_id module, hl_name file,
                                 const struct hl_source_search *search)
{
    struct hunt hunt = start_hunt(source, profile, module, file);
    finish_hunt(&hunt, hl_name_str(profile->names, file), search);
}

void hl_source_file_free(struct hl_source_file *source)
{
    hl_buf_free(&source->path);
    hl_buf_free(&source->text);
    HL_VEC_FREE(&source->starts);
}

struct hl_str hl_source_file_line(const struct hl_source_file *source, uint32_t number)
{
    if (number == 0 || number > source->starts.count)
        return HL_STR("");
    size_t end = number < source->starts.count ? source->starts.at[number] : source->text.length;
    struct hl_str line =
        hl_str_slice(hl_buf_str(&source->text), source->starts.at[number - 1], end);
    hl_str_eat_end(&line, "\n");
    hl_str_eat_end(&line, "\r");
    return line;
}

void hl_source_explain(struct hl_buf *out, const struct hl_source_file *source,
                       struct hl_str recorded_path)
{
    struct hl_str name = hl_str_base_name(recorded_path);
    if (source->state == HL_SOURCE_MISSING)
        hl_buf_printf(out, "%.*s %s. Say where it is with --source DIR.", HL_STR_ARG(recorded_path),
                      source->obstacle ? source->obstacle : "was not found");
    else if (source->state == HL_SOURCE_CHANGED)
        hl_buf_printf(out, "%.*s has changed since the build: its text may not fit the figures.",
                      HL_STR_ARG(name));
    else
        hl_buf_printf(out, "%.*s is newer than the build: its text may not fit the figures.",
                      HL_STR_ARG(name));
}
