#include "read/foreign.h"
#include "hotloop/base/directory.h"
#include "read/perf_script/line.h"

#include <fnmatch.h>

static const char vtune_result[] = "this is a VTune result; make a report of it with `vtune "
                                   "-report hotspots -format csv -r DIR -report-output FILE`";
static const char measurements[] =
    "these are HPCToolkit's raw measurements; make a database of them with `hpcstruct DIR` and "
    "then `hpcprof DIR`";
static const char old_database[] =
    "this is a database from before HPCToolkit's format 4; run `hpcprof` of release 2023 or later "
    "on its measurements";
static const char gperftools[] = "this is a gperftools profile, which needs its program; "
                                 "convert it with `pprof -proto PROGRAM FILE > profile.pb.gz`";

static const char perf_annotate[] =
    "this is the output of `perf annotate`, which lacks the rest of the run; open the perf.data "
    "that it was made from, or use `hotloop annotate FUNCTION perf.data`";
static const char vtune_table[] =
    "this is a VTune table, but not of functions and their CPU time; make one with `vtune -report "
    "hotspots -group-by function -r DIR`";

static const char *explain_directory(const char *path)
{
    static const struct {
        const char *pattern, *explanation;
    } signs[] = {
        { "*.vtune", vtune_result },
        { "*.amplxe", vtune_result },
        { "experiment.xml", old_database },
        { "*.hpcrun", measurements },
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
        SIGN("HPCTOOLKIT", "this is one file of an HPCToolkit database; open the directory that "
                           "holds its meta.db and profile.db"),
        SIGN("HPCRUN-profile", measurements),
        SIGN("NVIDIA Tegra Profiler Report",
             "this is Nsight Systems' own report, whose format is closed; export it with `nsys "
             "export --type sqlite FILE`, and open the .sqlite file"),
        SIGN("NVR\0", "this is Nsight Compute's own report, whose format is closed; export it with "
                      "`ncu -i FILE --csv > report.csv`"),
        SIGN("FLR\0", "this is a Java flight recording; convert it with async-profiler's `jfrconv "
                      "-o collapsed FILE profile.folded`"),
        SIGN("MOJ", "this is Austin's binary form; convert it with `mojo2austin FILE "
                    "profile.folded`"),
        SIGN("\3757zXZ\0", "this is compressed with xz; use `xzcat FILE | hotloop -`"),
        SIGN("BZh91AY", "this is compressed with bzip2; use `bzcat FILE | hotloop -`"),
        SIGN("PK\3\4", "this is a zip archive; unpack it, and open the profile in it"),
        SIGN("Ftrace!", "this is uftrace's data; use `uftrace dump --flame-graph | hotloop -`"),
        SIGN("\27\10\104tracing",
             "this is trace-cmd's trace, which has no samples; use `perf record`"),
    };
#undef SIGN
    enum { TAR_MAGIC_AT = 257 };
    if (hl_str_starts(hl_str_from(head, TAR_MAGIC_AT), "ustar"))
        return "this is a tar archive; unpack it, and open the profile in it";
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
        { "Time:Total", "Time:Children",
          "this is VTune's gprof-cc report; make one with `vtune -report top-down` instead" },
        { "Source code & Disassembly of", "Percent", perf_annotate },
        { "Source code & Disassembly of", "Samples", perf_annotate },
        { "Source code & Disassembly of", "Period", perf_annotate },
        { "Disassembly of section", "Event count", perf_annotate },
        { "[percent: ", "Event count", perf_annotate },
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
        { "CPU Time:", "Time", vtune_table },
        { "CPU Time", "Module", vtune_table },
        { "CPU Time", "vtune:", vtune_table },
        { "Hardware Event Count:", "", vtune_table },
        { "# captured on", "# perf version",
          "this is perf's header without samples; open the perf.data that it was made from" },
        { "Shared Data Cache Line Table", "",
          "this is the output of `perf c2c`; open the perf.data that it was made from" },
        { "Runtime ms", "Switches",
          "this is the output of `perf sched`, which has no functions; use `perf record`" },
        { "flat%", "cum%", "this is pprof's listing; open the profile that it was made from" },
        { "ncalls", "filename:lineno(function)",
          "this is the listing of Python's cProfile; save its data with `-o FILE`, and convert "
          "that with `pyprof2calltree -i FILE -o callgrind.out`" },
        { "speedscope.app/file-format", "",
          "this is speedscope's format; have the profiler write folded stacks, as `py-spy record "
          "-f raw` does" },
        { "\"callFrame\"", "\"nodes\"",
          "this is V8's CPU profile, which hotloop cannot read; it opens in Chrome's developer "
          "tools" },
        { "time_unit:", "mem_heap_B=",
          "this is Massif's heap profile; for one that hotloop reads, run valgrind with "
          "`--xtree-memory=allocs`" },
        { "<HPCToolkitExperiment", "", old_database },
        { "<cube version=", "",
          "this is Cube's XML without its archive; open the .cubex file, or convert a file of Cube "
          "3 "
          "with `cube3to4`" },
        { "<profile_xml>", "",
          "this is TAU's merged or snapshot format; run with TAU_PROFILE_FORMAT=profile, or "
          "convert it "
          "with `paraprof --dump FILE`" },
    };
    for (size_t i = 0; i < HL_COUNT_OF(signs); i++) {
        if (hl_str_has(head, signs[i].phrase) && hl_str_has(head, signs[i].other_phrase))
            return signs[i].explanation;
    }
    return NULL;
}

/* Samples with a thread, a time and an event. With a frame too, they would have been read. */
static const char *explain_samples(struct hl_str head)
{
    enum { MOST_LINES = 100 };
    struct hl_str line;
    for (int lines = 0; lines < MOST_LINES && hl_next_line(&head, &line); lines++) {
        struct hl_script_sample sample;
        if (hl_script_parse_sample(line, &sample) && sample.has_time && sample.event.length &&
            sample.tid != HL_NONE)
            return "this is the output of `perf script` without the code of each sample; open the "
                   "perf.data, or use `perf script -F +ip,+sym,+dso`";
    }
    return NULL;
}

const char *hl_explain_foreign(const struct hl_source *source)
{
    if (hl_source_is_directory(source))
        return explain_directory(hl_source_path(source));
    struct hl_str head = hl_source_head(source);
    const char *explanation = explain_start(head);
    if (explanation || hl_str_find_byte(head, '\0') != HL_NOT_FOUND)
        return explanation;
    explanation = explain_text(head);
    return explanation ? explanation : explain_samples(head);
}
