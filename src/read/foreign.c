#include "read/foreign.h"
#include "hotloop/base/directory.h"

#include <fnmatch.h>

static const char vtune_result[] = "this is a VTune result; make a report of it with `vtune "
                                   "-report hotspots -format csv -r DIR -report-output FILE`";
static const char hpctoolkit[] = "this is HPCToolkit's data, which hotloop cannot read; it opens "
                                 "in hpcviewer";
static const char gperftools[] = "this is a gperftools profile, which needs its program; "
                                 "convert it with `pprof -proto PROGRAM FILE > profile.pb.gz`";

static const char *explain_directory(const char *path)
{
    static const struct {
        const char *pattern, *explanation;
    } signs[] = {
        { "*.vtune", vtune_result },      { "*.amplxe", vtune_result }, { "meta.db", hpctoolkit },
        { "experiment.xml", hpctoolkit }, { "*.hpcrun", hpctoolkit },
    };
    const char *explanation = NULL;
    struct hl_directory files = hl_directory_list(path);
    for (size_t file = 0; !explanation && file < files.names.count; file++) {
        for (size_t i = 0; i < HL_COUNT_OF(signs); i++) {
            if (fnmatch(signs[i].pattern, files.names.at[file], 0) == 0)
                explanation = signs[i].explanation;
        }
    }
    hl_directory_free(&files);
    return explanation;
}

static const char *explain_start(struct hl_str head)
{
#define SIGN(bytes, explanation)              \
    {                                         \
        bytes, sizeof(bytes) - 1, explanation \
    }
    static const struct {
        const char *bytes;
        size_t length;
        const char *explanation;
    } signs[] = {
        SIGN("\177ELF", "this is a program, not a profile; record one with `perf record PROGRAM`"),
        SIGN("gmon\1", "this is gprof's raw data, which needs its program; convert it with `gprof "
                       "PROGRAM gmon.out > profile.txt`"),
        /* The words 0, 3 and 0, of 64 bits and of 32. */
        SIGN("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", gperftools),
        SIGN("\0\0\0\0\3\0\0\0\0\0\0\0", gperftools),
        SIGN("heap profile: ", gperftools),
        SIGN("HPCTOOLKIT", hpctoolkit),
        SIGN("HPCRUN-profile", hpctoolkit),
        SIGN("FLR\0", "this is a Java flight recording; convert it with async-profiler's `jfrconv "
                      "-o collapsed FILE profile.folded`"),
        SIGN("MOJ", "this is Austin's binary form; convert it with `mojo2austin FILE "
                    "profile.folded`"),
    };
#undef SIGN
    for (size_t i = 0; i < HL_COUNT_OF(signs); i++) {
        if (head.length >= signs[i].length && memcmp(head.at, signs[i].bytes, signs[i].length) == 0)
            return signs[i].explanation;
    }
    return NULL;
}

static const char *explain_text(struct hl_str head)
{
    static const struct {
        const char *phrase, *other_phrase, *explanation;
    } signs[] = {
        { "% CPU Time:Total", "CPU Time:Children",
          "this is VTune's gprof-cc report; make one with `vtune -report top-down` instead" },
        { "Elapsed Time", "CPU",
          "this looks like a VTune summary without a table of functions; make a report with `vtune "
          "-report hotspots -r DIR`" },
        { "Events recorded:", "Events shown:",
          "this is the output of callgrind_annotate or cg_annotate; open the file that it was made "
          "from" },
        { "<svg", "id=\"frames\"",
          "this is the picture of a flame graph; open the folded stacks that it was made from" },
        { "Performance counter stats for", "seconds time elapsed",
          "this is the output of `perf stat`, which has no functions; use `perf record`" },
    };
    for (size_t i = 0; i < HL_COUNT_OF(signs); i++) {
        if (hl_str_has(head, signs[i].phrase) && hl_str_has(head, signs[i].other_phrase))
            return signs[i].explanation;
    }
    return NULL;
}

const char *hl_explain_foreign(const struct hl_source *source)
{
    if (hl_source_is_directory(source))
        return explain_directory(hl_source_path(source));
    const char *explanation = explain_start(hl_source_head(source));
    return explanation ? explanation : explain_text(hl_source_head(source));
}
