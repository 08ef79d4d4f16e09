#include "read/source.h"

#include "read/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

struct hl_source {
    struct hl_buf path;
    struct hl_load_options options;
    int fd;                         /* its own, or -1 */
    uint64_t size;                  /* of a regular file; else 0 */
    struct stat opened;             /* how the file was at first; all zeros for memory */
    struct hl_stream *raw, *stream; /* the two ends of the chain; NULL for a directory */
    char line_end;
    bool line_lacks_end; /* the one last taken */
    uint64_t line, offset;
};

static struct hl_source *new_source(const char *path, const struct hl_load_options *options)
{
    struct hl_source *source = HL_NEW(struct hl_source, 1);
    hl_buf_puts(&source->path, path);
    if (options)
        source->options = *options;
    source->fd = -1;
    return source;
}

/* Lines end in LF, unless the text has only CRs. */
static char line_end_of(struct hl_str text)
{
    return hl_str_find_byte(text, '\n') == HL_NOT_FOUND ? '\r' : '\n';
}

static void start_stream(struct hl_source *source, struct hl_stream *raw)
{
    source->raw = raw;
    source->stream = hl_stream_decoded(raw);
    struct hl_str head = hl_stream_peek(source->stream, HL_HEAD_SIZE);
    bool has_return = hl_str_find_byte(head, '\r') != HL_NOT_FOUND;
    source->line_end = (char)(has_return ? line_end_of(head) : '\n');
}

static struct hl_source *open_path(const char *path, const struct hl_load_options *options,
                                   bool any_kind, struct hl_error *err)
{
    bool standard_input = any_kind && strcmp(path, "-") == 0;
    struct hl_source *source = new_source(standard_input ? "standard input" : path, options);
    struct stat status;
    /* Opening a FIFO that nobody writes to would hang. */
    source->fd = standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                : open(path, O_RDONLY | O_CLOEXEC | (any_kind ? 0 : O_NONBLOCK));
    if (source->fd < 0 || fstat(source->fd, &status) != 0) {
        hl_source_fail(source, err, "%s", strerror(errno));
    } else if (S_ISDIR(status.st_mode)) {
        return source;
    } else if (!any_kind && !S_ISREG(status.st_mode)) {
        hl_source_fail(source, err, "not a regular file");
    } else {
        source->size = S_ISREG(status.st_mode) && !standard_input ? (uint64_t)status.st_size : 0;
        source->opened = status;
        start_stream(source, hl_stream_of_file(source->fd));
        return source;
    }
    hl_source_close(source);
    return NULL;
}

struct hl_source *hl_source_open(const char *path, const struct hl_load_options *options,
                                 struct hl_error *err)
{
    return open_path(path, options, true, err);
}

struct hl_source *hl_source_open_in(const struct hl_source *directory, const char *relative_path,
                                    struct hl_error *err)
{
    struct hl_buf path = { 0 };
    struct hl_str above = hl_buf_str(&directory->path);
    hl_buf_printf(&path, "%s%s%s", above.at, hl_str_ends(above, "/") ? "" : "/", relative_path);
    struct hl_source *source = open_path(path.at, &directory->options, false, err);
    hl_buf_free(&path);
    return source;
}

struct hl_source *hl_source_of_bytes(const char *name, struct hl_str bytes)
{
    struct hl_source *source = new_source(name, NULL);
    start_stream(source, hl_stream_of_bytes(bytes));
    return source;
}

void hl_source_close(struct hl_source *source)
{
    if (!source)
        return;
    hl_stream_free(source->stream);
    if (source->fd >= 0)
        close(source->fd);
    hl_buf_free(&source->path);
    free(source);
}

const char *hl_source_path(const struct hl_source *source)
{
    return source->path.at;
}

const struct hl_load_options *hl_source_options(const struct hl_source *source)
{
    return &source->options;
}

bool hl_source_is_directory(const struct hl_source *source)
{
    return !source->stream;
}

int hl_source_plain_file(const struct hl_source *source)
{
    return source->size && source->stream == source->raw ? source->fd : -1;
}

struct hl_str hl_source_head(const struct hl_source *source)
{
    return source->stream ? hl_str_slice(hl_stream_peek(source->stream, 0), 0, HL_HEAD_SIZE)
                          : HL_STR("");
}

struct hl_str hl_source_peek(struct hl_source *source, size_t wanted)
{
    struct hl_stream *stream = source->stream;
    if (!stream)
        return HL_STR("");
    if (stream->end - stream->start >= wanted && stream->buffer)
        return (struct hl_str){ stream->buffer + stream->start, stream->end - stream->start };
    if (source->options.progress)
        source->options.progress(source->options.progress_context, source->path.at,
                                 source->raw->produced, source->size);
    return hl_stream_peek(stream, wanted);
}

static void take(struct hl_source *source, size_t count)
{
    source->stream->start += count;
    source->offset += count;
}

bool hl_source_skip(struct hl_source *source, uint64_t count)
{
    while (count) {
        size_t held = hl_source_peek(source, 1).length;
        if (!held)
            return false;
        size_t step = (size_t)HL_MIN(count, held);
        take(source, step);
        count -= step;
    }
    return true;
}

bool hl_source_rest(struct hl_source *source, size_t limit, struct hl_str *all,
                    struct hl_error *err)
{
    *all = hl_source_peek(source, limit + 1);
    if (all->length > limit)
        return hl_source_fail(source, err, "larger than the limit of %zu MiB", limit >> 20);
    hl_source_skip(source, all->length);
    return hl_source_finish(source, err);
}

void hl_source_expect_dense(struct hl_source *source)
{
    source->stream->is_dense = true;
}

static struct hl_str without_returns(struct hl_str line)
{
    while (line.length && line.at[line.length - 1] == '\r')
        line.length--;
    return line;
}

bool hl_source_next_line(struct hl_source *source, struct hl_str *line)
{
    struct hl_str held = hl_source_peek(source, 1);
    const char *end = memchr(held.at, source->line_end, held.length);
    while (!end) {
        size_t searched = held.length;
        if (searched > HL_LONGEST_LINE) {
            source->line++;
            source->stream->problem = "the line is longer than the limit of 64 MiB";
            source->stream->ended = true;
            take(source, searched);
            return false;
        }
        held = hl_source_peek(source, searched * 2 + 1);
        if (held.length <= searched)
            break;
        end = memchr(held.at + searched, source->line_end, held.length - searched);
    }
    /* The last line of a stream that broke off is only part of one. */
    if (!end && (!held.length || source->stream->problem || hl_source_was_cut(source)))
        return false;
    size_t length = end ? (size_t)(end - held.at) : held.length;
    *line = without_returns((struct hl_str){ held.at, length });
    take(source, length + (end != NULL));
    source->line_lacks_end = !end;
    source->line++;
    return true;
}

bool hl_source_breaks_off(struct hl_source *source)
{
    source->stream->cut |= source->line_lacks_end;
    return source->line_lacks_end;
}

void hl_source_mark_cut(struct hl_source *source)
{
    source->stream->cut = true;
}

bool hl_source_next_nonblank_line(struct hl_source *source, struct hl_str *line)
{
    while (hl_source_next_line(source, line)) {
        if (hl_str_trim(*line).length)
            return true;
    }
    return false;
}

bool hl_next_line(struct hl_str *rest, struct hl_str *line)
{
    if (!rest->length || !hl_str_next_field(rest, line_end_of(*rest), line))
        return false;
    *line = without_returns(*line);
    return true;
}

uint64_t hl_source_line(const struct hl_source *source)
{
    return source->line;
}

uint64_t hl_source_offset(const struct hl_source *source)
{
    return source->offset;
}

/* What was read may then be parts of two files, or end in the middle of a number. */
static bool has_changed(const struct hl_source *source)
{
    const struct stat *then = &source->opened;
    struct stat now;
    return S_ISREG(then->st_mode) && fstat(source->fd, &now) == 0 &&
           (now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}

/* Why the bytes cannot be trusted, or NULL. */
static const char *problem_of(const struct hl_source *source)
{
    if (has_changed(source))
        return "the file changed while it was being read; try again when it is complete";
    return source->stream ? source->stream->problem : NULL;
}

bool hl_source_fail(const struct hl_source *source, struct hl_error *err, const char *format, ...)
{
    struct hl_buf text = { 0 };
    hl_buf_puts(&text, source->path.at);
    if (source->line)
        hl_buf_printf(&text, ":%" PRIu64, source->line);
    else if (source->offset)
        hl_buf_printf(&text, ":byte %" PRIu64, source->offset);
    hl_buf_puts(&text, ": ");
    const char *problem = problem_of(source);
    if (problem) {
        hl_buf_puts(&text, problem);
    } else {
        HL_BUF_ADD_FORMATTED(&text, format);
    }
    hl_fail(err, "%s", text.at);
    hl_buf_free(&text);
    return false;
}

bool hl_source_finish(const struct hl_source *source, struct hl_error *err)
{
    const char *problem = problem_of(source);
    return !problem || hl_source_fail(source, err, "%s", problem);
}

bool hl_source_was_cut(const struct hl_source *source)
{
    for (const struct hl_stream *stream = source->stream; stream; stream = stream->below) {
        if (stream->ended && stream->cut)
            return true;
    }
    return false;
}
