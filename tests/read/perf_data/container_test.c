/* The forms that a recording comes in, and what is left of one that is cut or damaged. */
#include "support/perf_file.h"
#include "support/random.h"

#include <zstd.h>

enum { TRACING_DATA = 66, AUXTRACE = 71, COMPRESSED = 81, COMPRESSED2 = 83 };
enum { FEATURE_HOST = 3, FEATURE_SAMPLE_TIMES = 21, FEATURE_DIRECTORY = 24, SAMPLE_SIZE = 40 };

/* Its counts add up to 111. */
static struct perf_file three_samples(void)
{
    struct perf_file file = clock_file(0);
    put_string(&file.features[FEATURE_HOST], "node7");
    add_mmap(&file, 1, 0x1000, 0x1000, 0, "/none/app");
    add_sample(&file, .ip = 0x1010, .period = 1);
    add_sample(&file, .ip = 0x1020, .period = 10);
    add_sample(&file, .ip = 0x1030, .period = 100);
    return file;
}

static struct hl_str three_samples_as(struct fixture *fixture, enum perf_form form)
{
    struct perf_file file = three_samples();
    return perf_bytes(fixture, &file, form);
}

static void assert_whole(struct fixture *fixture, const struct hl_profile *profile)
{
    assert_near(count_in(profile, "app"), 111, 0);
    assert_string_equal(hl_name_text(profile->names, hl_profile_fact(profile, "host")), "node7");
    assert_lacks(notes_of(fixture, profile), " byte ");
    assert_near(profile->wall_time, 0.003, 1e-12);
}

static const char *refusal_of(struct fixture *fixture, struct hl_str bytes)
{
    return refusal_of_path(fixture, scratch_write(&fixture->scratch, "refused", bytes));
}

static void a_file_and_a_pipe_give_the_same_at_any_attribute_size(void **state)
{
    static const uint32_t sizes[] = { 64, 80, 96, 112, 136, 400 };
    for (size_t i = 0; i < HL_COUNT_OF(sizes); i++) {
        for (enum perf_form form = AS_FILE; form <= AS_PIPE; form++) {
            struct perf_file file = three_samples();
            file.attr_size = sizes[i];
            assert_whole(*state, given_bytes(*state, perf_bytes(*state, &file, form)));
        }
    }
}

static void a_gzipped_file_keeps_what_follows_its_records(void **state)
{
    struct fixture *fixture = *state;
    const char *path = scratch_write(&fixture->scratch, "a", three_samples_as(fixture, AS_FILE));
    assert_int_equal(run_shell(&fixture->scratch, "gzip %s", path).status, 0);
    assert_whole(fixture, given_path(fixture, scratch_path(&fixture->scratch, "a.gz")));
}

static void a_file_can_come_on_standard_input(void **state)
{
    struct fixture *fixture = *state;
    const char *path = scratch_write(&fixture->scratch, "a", three_samples_as(fixture, AS_FILE));
    struct outcome outcome =
        run_shell(&fixture->scratch, "cat %s | " HOTLOOP " report --format json -", path);
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "111");
}

/* As perf does it: one stream that is flushed but never closed, here in chunks of a few bytes. */
static void compress_records(struct perf_file *file, uint32_t type, size_t chunk_size)
{
    struct hl_buf plain = file->records, body = { 0 };
    ZSTD_inBuffer in = { plain.at, plain.length, 0 };
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    char *chunk = hl_alloc(chunk_size, 1);
    file->records = (struct hl_buf){ 0 };
    for (size_t left = 1; left;) {
        ZSTD_outBuffer out = { chunk, chunk_size, 0 };
        left = ZSTD_compressStream2(zstd, &out, &in, ZSTD_e_flush);
        hl_buf_cut(&body, 0);
        if (type == COMPRESSED2)
            hl_buf_add(&body, WORDS(out.pos));
        hl_buf_add(&body, (struct hl_str){ chunk, out.pos });
        if (type == COMPRESSED2)
            hl_buf_puts(&body, "pad");
        add_record(file, type, 0, hl_buf_str(&body));
        end_round(file);
    }
    free(chunk);
    ZSTD_freeCCtx(zstd);
    hl_buf_free(&plain);
    hl_buf_free(&body);
}

static void records_span_the_chunks_of_both_kinds_of_compression(void **state)
{
    for (uint32_t type = COMPRESSED; type <= COMPRESSED2; type += COMPRESSED2 - COMPRESSED) {
        struct perf_file file = three_samples();
        compress_records(&file, type, 7);
        assert_whole(*state, given_file(*state, &file));
    }
}

static void a_chunk_can_grow_to_megabytes_and_plain_records_can_follow(void **state)
{
    struct perf_file file = three_samples();
    for (int i = 0; i < 50000; i++) {
        add_sample(&file, .ip = 0x1010);
        file.now -= MILLISECOND;
    }
    compress_records(&file, COMPRESSED, 60000);
    add_sample(&file, .ip = 0x1010, .period = 1000000);
    assert_near(count_in(given_file(*state, &file), "app"), 1050111, 0);
}

static void unknown_records_and_trailing_payloads_are_passed_over(void **state)
{
    struct perf_file file = three_samples();
    add_record(&file, 200, 0, WORDS(1, 2, 3));
    add_record(&file, TRACING_DATA, 0, WORDS(8));
    hl_buf_puts(&file.records, "tracing!");
    add_record(&file, AUXTRACE, 0, WORDS(100000, 0, 0, 0, 0));
    hl_buf_repeat(&file.records, "t", 100000);
    add_sample(&file, .ip = 0x1010, .period = 1000);
    assert_near(count_in(given_bytes(*state, perf_bytes(*state, &file, AS_PIPE)), "app"), 1111, 0);
}

static void a_killed_recording_gives_its_samples_but_no_wall_time(void **state)
{
    struct hl_str bytes = three_samples_as(*state, AS_KILLED);
    const struct hl_profile *profile =
        given_bytes(*state, hl_str_slice(bytes, 0, bytes.length - 5));
    assert_near(count_in(profile, "app"), 11, 0);
    assert_near(event_named(profile, "cpu-clock")->total.samples, 2, 0);
    assert_unknown(profile->wall_time);
    assert_true(profile->is_partial);
    assert_contains(notes_of(*state, profile), "perf did not finish this recording");
}

static void a_file_that_is_cut_between_records_says_so(void **state)
{
    size_t records_end = three_samples_as(*state, AS_KILLED).length;
    struct hl_str bytes = three_samples_as(*state, AS_FILE);
    const struct hl_profile *profile =
        given_bytes(*state, hl_str_slice(bytes, 0, records_end - SAMPLE_SIZE));
    assert_near(count_in(profile, "app"), 11, 0);
    assert_contains(notes_of(*state, profile), "is cut short at byte");
}

static void a_file_that_is_cut_after_its_records_has_them_all(void **state)
{
    struct hl_str bytes = three_samples_as(*state, AS_FILE);
    const struct hl_profile *profile =
        given_bytes(*state, hl_str_slice(bytes, 0, bytes.length - 1));
    assert_near(count_in(profile, "app"), 111, 0);
    assert_contains(notes_of(*state, profile), "It has all its samples");
}

static void perfs_messages_after_a_pipe_are_not_records(void **state)
{
    struct perf_file file = three_samples();
    hl_buf_puts(&file.records, "[ perf record: Woken up 1 times to write data ]\n");
    const struct hl_profile *profile = given_bytes(*state, perf_bytes(*state, &file, AS_PIPE));
    assert_near(count_in(profile, "app"), 111, 0);
    assert_contains(notes_of(*state, profile), "perf's messages");
}

static void damage_ends_the_records_but_not_the_features(void **state)
{
    struct perf_file file = three_samples();
    hl_buf_add(&file.records, WORDS(0, 0));
    add_sample(&file, .ip = 0x1010, .period = 1000);
    const struct hl_profile *profile = given_file(*state, &file);
    assert_near(count_in(profile, "app"), 111, 0);
    assert_int_not_equal(hl_profile_fact(profile, "host"), 0);
    assert_contains(notes_of(*state, profile), "is damaged at byte");
}

static void the_parts_of_a_directory_are_merged_by_time(void **state)
{
    struct fixture *fixture = *state;
    struct perf_file first = clock_file(0), samples = clock_file(0), maps = clock_file(0);
    hl_buf_add(&first.features[FEATURE_DIRECTORY], WORDS(1));
    add_comm(&first, 1, 1, "app", true);
    maps.now = first.now;
    add_mmap(&maps, 1, 0x1000, 0x1000, 0, "/none/app");
    samples.now = maps.now;
    add_sample(&samples, .ip = 0x1010, .period = 7);
    const char *alone =
        scratch_write(&fixture->scratch, "run/data", perf_bytes(fixture, &first, AS_FILE));
    scratch_write(&fixture->scratch, "run/data.0", hl_buf_str(&samples.records));
    scratch_write(&fixture->scratch, "run/data.1", HL_STR(""));
    scratch_write(&fixture->scratch, "run/data.2", hl_buf_str(&maps.records));
    hl_buf_free(&samples.records);
    hl_buf_free(&maps.records);

    assert_near(count_in(given_path(fixture, scratch_path(&fixture->scratch, "run")), "app"), 7, 0);
    assert_contains(refusal_of_path(fixture, alone), "give the directory");
}

static void a_quiet_part_does_not_run_ahead_of_a_busy_one(void **state)
{
    enum { SAMPLES = 2300 }; /* of 60 kB each: more than the queue holds */
    struct fixture *fixture = *state;
    struct perf_file first = clock_file(PERF_SAMPLE_CALLCHAIN), busy = first, quiet = first;
    struct hl_buf chain = { 0 };
    hl_buf_add(&chain, WORDS(7500));
    while (chain.length <= 7500 * sizeof(uint64_t))
        hl_buf_add(&chain, WORDS(0));
    for (int i = 0; i < SAMPLES; i++)
        add_sample(&busy, .period = MILLISECOND, .tail = hl_buf_str(&chain));
    quiet.now = busy.now;
    add_sample(&quiet, .period = MILLISECOND, .tail = WORDS(0));
    compress_records(&busy, COMPRESSED, 60000);
    scratch_write(&fixture->scratch, "run/data", perf_bytes(fixture, &first, AS_FILE));
    scratch_write(&fixture->scratch, "run/data.0", hl_buf_str(&quiet.records));
    scratch_write(&fixture->scratch, "run/data.1", hl_buf_str(&busy.records));
    hl_buf_free(&quiet.records);
    hl_buf_free(&busy.records);
    hl_buf_free(&chain);
    const struct hl_profile *profile = given_path(fixture, scratch_path(&fixture->scratch, "run"));
    assert_near(total_of(profile).time, (SAMPLES + 1) * 0.001, 1e-9);
}

static void what_cannot_be_read_is_refused_with_the_cause(void **state)
{
    struct perf_file empty = clock_file(0);
    struct hl_str whole = three_samples_as(*state, AS_FILE);
    assert_contains(refusal_of(*state, HL_STR("2ELIFREP\0\0\0\0\0\0\0h")), "big-endian");
    assert_contains(refusal_of(*state, HL_STR("PERFFILEh\0\0\0\0\0\0\0")), "older than 2012");
    assert_contains(refusal_of(*state, hl_str_slice(whole, 0, 50)), "ends within its header");
    assert_contains(refusal_of(*state, hl_str_slice(whole, 0, 150)), "list of events");
    assert_contains(refusal_of(*state, perf_bytes(*state, &empty, AS_FILE)), "has no samples");
}

static void changed_bytes_give_a_message_or_a_profile_that_adds_up(void **state)
{
    struct fixture *fixture = *state;
    struct random random = { .seed = 5 };
    for (int trial = 0; trial < 600; trial++) {
        struct hl_str bytes = three_samples_as(fixture, trial % 3);
        for (int i = 0; i < 3; i++)
            ((char *)bytes.at)[random_below(&random, (uint32_t)bytes.length)] =
                (char)random_bits(&random);
        const char *path = scratch_write(&fixture->scratch, "changed", bytes);
        if (!hl_load(&fixture->study, path, NULL, &fixture->err)) {
            assert_contains(fixture->err.text, "changed:");
            continue;
        }
        const struct hl_profile *profile = HL_LAST(&fixture->study.profiles);
        assert_in_range(total_of(profile).samples, 1, 4);
        assert_false(total_of(profile).time > profile->wall_time + 1e-9);
    }
}

/* Three seconds have slices of 64 ms. With --off-cpu, the last sample is of no moment. */
static void the_stated_time_of_the_last_sample_leaves_the_timeline_as_it_is(void **state)
{
    const uint64_t lasts[] = { 0, 3000 * MILLISECOND, ~UINT64_C(0) << 32 };
    for (size_t i = 0; i < HL_COUNT_OF(lasts); i++) {
        struct perf_file file = clock_file(0);
        file.now = MILLISECOND;
        for (int sample = 0; sample < 3000; sample++)
            add_sample(&file, .ip = 0x1000, .period = MILLISECOND);
        hl_buf_add(&file.features[FEATURE_SAMPLE_TIMES], WORDS(MILLISECOND, lasts[i]));
        assert_near(given_file(*state, &file)->slice_time, 0.064, 1e-12);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_file_and_a_pipe_give_the_same_at_any_attribute_size),
        FIXTURE_TEST(a_gzipped_file_keeps_what_follows_its_records),
        FIXTURE_TEST(a_file_can_come_on_standard_input),
        FIXTURE_TEST(records_span_the_chunks_of_both_kinds_of_compression),
        FIXTURE_TEST(a_chunk_can_grow_to_megabytes_and_plain_records_can_follow),
        FIXTURE_TEST(unknown_records_and_trailing_payloads_are_passed_over),
        FIXTURE_TEST(a_killed_recording_gives_its_samples_but_no_wall_time),
        FIXTURE_TEST(a_file_that_is_cut_between_records_says_so),
        FIXTURE_TEST(a_file_that_is_cut_after_its_records_has_them_all),
        FIXTURE_TEST(perfs_messages_after_a_pipe_are_not_records),
        FIXTURE_TEST(damage_ends_the_records_but_not_the_features),
        FIXTURE_TEST(the_parts_of_a_directory_are_merged_by_time),
        FIXTURE_TEST(a_quiet_part_does_not_run_ahead_of_a_busy_one),
        FIXTURE_TEST(the_stated_time_of_the_last_sample_leaves_the_timeline_as_it_is),
        FIXTURE_TEST(what_cannot_be_read_is_refused_with_the_cause),
        FIXTURE_TEST(changed_bytes_give_a_message_or_a_profile_that_adds_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
