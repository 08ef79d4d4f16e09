#include "read/stream.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

/* Reads start small, so that looking at a file's head is cheap, and grow to what the cache holds.
 */
enum { FIRST_BLOCK = 64 << 10, LARGEST_BLOCK = 512 << 10, LEAST_ROOM = 16 };

static size_t end_with(struct hl_stream *stream, const char *problem)
{
    stream->ended = true;
    stream->problem = problem;
    return 0;
}

static void make_room(struct hl_stream *stream, size_t wanted)
{
    size_t held = stream->end - stream->start;
    if (stream->start)
        memmove(stream->buffer, stream->buffer + stream->start, held);
    stream->start = 0;
    stream->end = held;
    size_t block = (size_t)HL_MIN(HL_MAX(stream->produced, FIRST_BLOCK), LARGEST_BLOCK);
    /* Never more than double at once: `wanted` can come from a damaged file. */
    size_t needed = HL_MAX(block, HL_MIN(wanted, held * 2)) + LEAST_ROOM;
    if (needed > stream->capacity) {
        stream->buffer = hl_resize(stream->buffer, needed, 1);
        stream->capacity = needed;
    }
}

struct hl_str hl_stream_peek(struct hl_stream *stream, size_t wanted)
{
    while (stream->end - stream->start < wanted && !stream->ended) {
        if (stream->start || stream->capacity - stream->end < LEAST_ROOM)
            make_room(stream, wanted);
        size_t got =
            stream->produce(stream, stream->buffer + stream->end, stream->capacity - stream->end);
        stream->end += got;
        stream->produced += got;
        if (stream->below && stream->produced > HL_FREE_EXPANSION &&
            stream->produced / HL_MOST_EXPANSION > stream->below->produced)
            end_with(stream, "compressed data grows more than 1000 times, which no profile does; "
                             "if it is one, decompress it first");
    }
    return (struct hl_str){ stream->buffer ? stream->buffer + stream->start : "",
                            stream->end - stream->start };
}

static struct hl_stream *new_stream(struct hl_stream fields)
{
    struct hl_stream *stream = HL_NEW(struct hl_stream, 1);
    *stream = fields;
    return stream;
}

static size_t produce_file(struct hl_stream *stream, char *to, size_t room)
{
    ssize_t got = read(stream->fd, to, room);
    if (got < 0 && errno == EINTR)
        return 0;
    return got > 0 ? (size_t)got : end_with(stream, got < 0 ? strerror(errno) : NULL);
}

struct hl_stream *hl_stream_of_file(int fd)
{
    return new_stream((struct hl_stream){ .produce = produce_file, .fd = fd });
}

static size_t produce_bytes(struct hl_stream *stream, char *to, size_t room)
{
    const struct hl_str *all = stream->state;
    struct hl_str piece = hl_str_slice(hl_str_from(*all, (size_t)stream->produced), 0, room);
    if (!piece.length)
        return end_with(stream, NULL);
    memcpy(to, piece.at, piece.length);
    return piece.length;
}

static void release_state(struct hl_stream *stream)
{
    free(stream->state);
}

struct hl_stream *hl_stream_of_bytes(struct hl_str bytes)
{
    struct hl_str *all = HL_NEW(struct hl_str, 1);
    *all = bytes;
    return new_stream(
        (struct hl_stream){ .produce = produce_bytes, .release = release_state, .state = all });
}

static size_t end_with_below(struct hl_stream *stream)
{
    return end_with(stream, stream->below->problem);
}

static bool is_gzip(struct hl_str start)
{
    return hl_str_starts(start, "\x1f\x8b");
}

static size_t produce_gzip(struct hl_stream *stream, char *to, size_t room)
{
    z_stream *gzip = stream->state;
    struct hl_str in = hl_stream_peek(stream->below, 1);
    gzip->next_in = (const Bytef *)in.at;
    gzip->avail_in = (uInt)in.length;
    gzip->next_out = (Bytef *)to;
    gzip->avail_out = (uInt)HL_MIN(room, UINT_MAX);
    int status = inflate(gzip, Z_NO_FLUSH);
    size_t got = (size_t)((char *)gzip->next_out - to);
    stream->below->start += in.length - gzip->avail_in;
    if (status == Z_STREAM_END && is_gzip(hl_stream_peek(stream->below, 2))) {
        inflateReset(gzip); /* A file can hold several members, as `cat a.gz b.gz` makes. */
    } else if (status == Z_STREAM_END || status == Z_BUF_ERROR) {
        stream->cut = status == Z_BUF_ERROR;
        end_with_below(stream);
    } else if (status != Z_OK) {
        end_with(stream, "the gzip data is damaged");
    }
    return got;
}

static void release_gzip(struct hl_stream *stream)
{
    inflateEnd(stream->state);
    free(stream->state);
}

static struct hl_stream *gunzipped(struct hl_stream *below)
{
    enum { GZIP_WRAPPER = 16 };
    z_stream *gzip = HL_NEW(z_stream, 1);
    if (inflateInit2(gzip, GZIP_WRAPPER + MAX_WBITS) != Z_OK)
        hl_fatal("out of memory");
    return new_stream((struct hl_stream){
        .produce = produce_gzip, .release = release_gzip, .below = below, .state = gzip });
}

/* A file can also start with a frame that is to be skipped, as those of pzstd do. */
static bool is_zstd(struct hl_str start)
{
    return hl_str_starts(start, "\x28\xb5\x2f\xfd") ||
           (hl_str_starts(hl_str_from(start, 1), "\x2a\x4d\x18") && (start.at[0] & 0xf0) == 0x50);
}

static size_t produce_zstd(struct hl_stream *stream, char *to, size_t room)
{
    struct hl_str bytes = hl_stream_peek(stream->below, 1);
    ZSTD_inBuffer in = { bytes.at, bytes.length, 0 };
    ZSTD_outBuffer out = { to, room, 0 };
    size_t left = ZSTD_decompressStream(stream->state, &out, &in);
    stream->below->start += in.pos;
    if (ZSTD_getErrorCode(left) == ZSTD_error_frameParameter_windowTooLarge)
        return end_with(stream, "the zstd data needs a window over the limit of 128 MiB; "
                                "decompress it first, with `zstd -d --long=31`");
    if (ZSTD_isError(left))
        return end_with(stream, "the zstd data is damaged");
    if (!bytes.length && !out.pos)
        return end_with_below(stream);
    stream->cut = left != 0; /* as long as a frame is open */
    return out.pos;
}

static void release_zstd(struct hl_stream *stream)
{
    ZSTD_freeDStream(stream->state);
}

static struct hl_stream *unzstd(struct hl_stream *below)
{
    ZSTD_DStream *zstd = ZSTD_createDStream();
    if (!zstd)
        hl_fatal("out of memory");
    return new_stream((struct hl_stream){
        .produce = produce_zstd, .release = release_zstd, .below = below, .state = zstd });
}

static uint32_t utf16_unit(struct hl_str bytes, size_t at, bool big_endian)
{
    return (uint32_t)(uint8_t)bytes.at[at + !big_endian] << 8 | (uint8_t)bytes.at[at + big_endian];
}

/* Takes the first character off UTF-16 text, unless that is damaged or not all there. */
static bool take_utf16(struct hl_str *text, bool big_endian, uint32_t *character)
{
    enum { HIGH_HALF = 0xd800, LOW_HALF = 0xdc00, HALF_BITS = 0x3ff, FIRST_PAIR = 0x10000 };
    if (text->length < 2)
        return false;
    uint32_t first = utf16_unit(*text, 0, big_endian);
    uint32_t second = text->length < 4 ? 0 : utf16_unit(*text, 2, big_endian);
    bool is_pair = (first & ~HALF_BITS) == HIGH_HALF;
    if (is_pair ? (second & ~HALF_BITS) != LOW_HALF : (first & ~HALF_BITS) == LOW_HALF)
        return false;
    *character = is_pair ? FIRST_PAIR + ((first & HALF_BITS) << 10 | (second & HALF_BITS)) : first;
    *text = hl_str_from(*text, is_pair ? 4 : 2);
    return true;
}

/* Returns the number of bytes. */
static size_t put_utf8(char *to, uint32_t character)
{
    static const uint8_t leads[] = { 0, 0, 0xc0, 0xe0, 0xf0 };
    size_t size = 1 + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (size_t i = size - 1; i > 0; i--, character >>= 6)
        to[i] = (char)(0x80 | (character & 0x3f));
    to[0] = (char)(leads[size] | character);
    return size;
}

/* Not iconv: all that a static glibc has built in is UCS-2, which lacks the pairs of UTF-16. */
static size_t recode(struct hl_stream *stream, char *to, size_t room, bool big_endian)
{
    enum { LONGEST_CHARACTER = 4 };
    struct hl_str in = hl_stream_peek(stream->below, LONGEST_CHARACTER), rest = in;
    if (!in.length)
        return end_with_below(stream);
    size_t made = 0;
    uint32_t character;
    while (room - made >= LONGEST_CHARACTER && take_utf16(&rest, big_endian, &character))
        made += put_utf8(to + made, character);
    stream->below->start += in.length - rest.length;
    return made ? made : end_with(stream, "the UTF-16 text is damaged");
}

static size_t produce_from_little_endian(struct hl_stream *stream, char *to, size_t room)
{
    return recode(stream, to, room, false);
}

static size_t produce_from_big_endian(struct hl_stream *stream, char *to, size_t room)
{
    return recode(stream, to, room, true);
}

static struct hl_stream *recoded(struct hl_stream *below, bool big_endian)
{
    below->start += 2; /* the byte-order mark */
    return new_stream((struct hl_stream){ .produce = big_endian ? produce_from_big_endian
                                                                : produce_from_little_endian,
                                          .below = below });
}

struct hl_stream *hl_stream_decoded(struct hl_stream *raw)
{
    enum { LONGEST_MAGIC = 4 };
    struct hl_str start = hl_stream_peek(raw, LONGEST_MAGIC);
    struct hl_stream *stream = is_gzip(start) ? gunzipped(raw) : is_zstd(start) ? unzstd(raw) : raw;
    start = hl_stream_peek(stream, LONGEST_MAGIC);
    if (hl_str_starts(start, "\xff\xfe"))
        return recoded(stream, false);
    if (hl_str_starts(start, "\xfe\xff"))
        return recoded(stream, true);
    if (hl_str_starts(start, "\xef\xbb\xbf"))
        stream->start += 3;
    return stream;
}

void hl_stream_free(struct hl_stream *stream)
{
    while (stream) {
        struct hl_stream *below = stream->below;
        if (stream->release)
            stream->release(stream);
        free(stream->buffer);
        free(stream);
        stream = below;
    }
}
