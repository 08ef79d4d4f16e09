/* An imaginary run as perf and the other profilers write it. */
#include "support/imaginary.h"
#include "support/perf_file.h"

#include <inttypes.h>

enum { PID = 700, FUNCTION_SIZE = 16 };

#define SAMPLE_NANOSECONDS (10 * MILLISECOND)
#define MODULE_SIZE (UINT64_C(1) << 28)

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared. */
#define EACH_STACK(stack, run)                                \
    for (const struct imaginary_stack *stack = (run)->stacks; \
         (stack) < (run)->stacks + (run)->shape.stacks; (stack)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static uint64_t module_start(uint32_t module)
{
    return (module + 1) * MODULE_SIZE;
}

static uint64_t address_of(const struct imaginary *run, uint32_t function)
{
    return module_start(run->functions[function].module) + (uint64_t)FUNCTION_SIZE * function + 4;
}

void as_perf_data(struct hl_buf *out, const struct imaginary *run)
{
    struct perf_file file = clock_file(PERF_SAMPLE_CALLCHAIN);
    struct hl_buf text = { 0 };
    add_comm(&file, PID, PID, run->modules[0], true);
    for (uint32_t module = 0; module < run->shape.modules; module++) {
        hl_buf_cut(&text, 0);
        hl_buf_printf(&text, "/opt/ocean/%s", run->modules[module]);
        add_mmap(&file, PID, module_start(module), MODULE_SIZE, 0, text.at);
    }
    EACH_STACK (stack, run) {
        hl_buf_cut(&text, 0);
        hl_buf_add(&text, WORDS(stack->depth + 1, PERF_CONTEXT_USER));
        for (uint32_t level = stack->depth; level-- > 0;)
            hl_buf_add(&text, WORDS(address_of(run, stack->frames[level])));
        add_sample(&file, .ip = address_of(run, leaf_of(stack)), .pid = PID,
                   .tid = PID + stack->thread, .period = stack->samples * SAMPLE_NANOSECONDS,
                   .tail = hl_buf_str(&text));
    }
    struct fixture keeper = { 0 };
    hl_buf_add(out, perf_bytes(&keeper, &file, AS_FILE));
    scratch_free(&keeper.scratch);
    hl_buf_free(&text);
}

void as_perf_script(struct hl_buf *out, const struct imaginary *run)
{
    double now = 100;
    EACH_STACK (stack, run) {
        now += stack->samples * IMAGINARY_SAMPLE_SECONDS / run->shape.threads;
        hl_buf_printf(out, "%s %5u/%-5u %12.6f: %10" PRIu64 " cpu-clock:u: \n",
                      stack->thread % 3 ? "worker" : "ocean", PID, PID + stack->thread, now,
                      stack->samples * SAMPLE_NANOSECONDS);
        for (uint32_t level = stack->depth; level-- > 0;) {
            const struct imaginary_function *function = &run->functions[stack->frames[level]];
            hl_buf_printf(out, "\t%16" PRIx64 " %s+0x4 (/opt/ocean/%s)\n",
                          address_of(run, stack->frames[level]), function->name,
                          run->modules[function->module]);
        }
        hl_buf_puts(out, "\n");
    }
}

void as_perf_report(struct hl_buf *out, const struct imaginary *run)
{
    hl_buf_printf(out,
                  "# Samples: %u of event 'cpu-clock'\n# Event count (approx.): %" PRIu64 "\n"
                  "# Overhead  Samples  Shared Object     Symbol\n",
                  run->samples, run->samples * SAMPLE_NANOSECONDS);
    EACH_FUNCTION_WITH_COST (function, run)
        hl_buf_printf(out, "%9.2f%%  %7u  %-16s  [.] %s\n", percent_of(run, function->samples),
                      function->samples, run->modules[function->module], function->name);
}

void as_folded(struct hl_buf *out, const struct imaginary *run)
{
    EACH_STACK (stack, run) {
        for (uint32_t level = 0; level < stack->depth; level++)
            hl_buf_printf(out, "%s%s", level ? ";" : "", run->functions[stack->frames[level]].name);
        hl_buf_printf(out, " %u\n", stack->samples);
    }
}

/* `call` is "c" for a function that is called, and else "". */
static void put_position(struct hl_buf *out, const struct imaginary *run, const char *call,
                         const struct imaginary_function *function)
{
    hl_buf_printf(out, "%sob=/opt/ocean/%s\n%sfl=%s\n%sfn=%s\n", call,
                  run->modules[function->module], call, function->file, call, function->name);
}

void as_callgrind(struct hl_buf *out, const struct imaginary *run)
{
    hl_buf_printf(out, "# callgrind format\ncmd: ocean\nevents: Ir\nsummary: %u\n", run->samples);
    EACH_STACK (stack, run) {
        for (uint32_t level = 0; level < stack->depth; level++) {
            const struct imaginary_function *function = &run->functions[stack->frames[level]];
            put_position(out, run, "", function);
            if (level + 1 < stack->depth) {
                const struct imaginary_function *callee = &run->functions[stack->frames[level + 1]];
                put_position(out, run, "c", callee);
                hl_buf_printf(out, "calls=1 %u\n", callee->line);
            }
            hl_buf_printf(out, "%u %u\n", function->line, stack->samples);
        }
    }
}

void as_gprof(struct hl_buf *out, const struct imaginary *run)
{
    hl_buf_puts(out, "Flat profile:\n\nEach sample counts as 0.01 seconds.\n"
                     "  %   cumulative   self              self     total\n"
                     " time   seconds   seconds    calls   s/call   s/call  name\n");
    double so_far = 0;
    EACH_FUNCTION_WITH_COST (function, run) {
        double seconds = function->samples * IMAGINARY_SAMPLE_SECONDS;
        so_far += seconds;
        hl_buf_printf(out, "%6.2f %9.2f %8.2f %27s %s\n", percent_of(run, function->samples),
                      so_far, seconds, "", function->name);
    }
}

void as_vtune(struct hl_buf *out, const struct imaginary *run)
{
    hl_buf_puts(out, "Function,CPU Time,Module,Function (Full),Source File\n");
    EACH_FUNCTION_WITH_COST (function, run)
        hl_buf_printf(out, "\"%s\",%.6f,%s,\"%s\",%s\n", function->name,
                      function->samples * IMAGINARY_SAMPLE_SECONDS, run->modules[function->module],
                      function->name, function->file);
}

static void put_varint(struct hl_buf *out, uint64_t value)
{
    do {
        char byte = (char)((value & 0x7f) | (value > 0x7f ? 0x80 : 0));
        hl_buf_add(out, (struct hl_str){ &byte, 1 });
    } while (value >>= 7);
}

static void put_number_field(struct hl_buf *out, unsigned field, uint64_t value)
{
    put_varint(out, field << 3);
    put_varint(out, value);
}

static void put_bytes_field(struct hl_buf *out, unsigned field, struct hl_str bytes)
{
    put_varint(out, field << 3 | 2);
    put_varint(out, bytes.length);
    hl_buf_add(out, bytes);
}

/* The fields of profile.proto, by message. */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE };
enum { ID = 1, MAPPING_FILE = 5, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_LINE };

struct protobuf {
    struct hl_buf *out, message;
    uint64_t strings;
};

static void put_string_field(struct protobuf *proto, unsigned field, const char *text)
{
    put_bytes_field(proto->out, STRING, hl_str_of(text));
    put_number_field(&proto->message, field, proto->strings++);
}

static void end_message(struct protobuf *proto, unsigned field)
{
    put_bytes_field(proto->out, field, hl_buf_str(&proto->message));
    hl_buf_cut(&proto->message, 0);
}

/* A function, and a location in it with the same id. */
static void put_function(struct protobuf *proto, const struct imaginary_function *function,
                         uint32_t id)
{
    put_number_field(&proto->message, ID, id);
    put_string_field(proto, FUNCTION_NAME, function->name);
    put_string_field(proto, FUNCTION_FILE, function->file);
    put_number_field(&proto->message, FUNCTION_LINE, function->line);
    end_message(proto, FUNCTION);

    struct hl_buf line = { 0 };
    put_number_field(&line, LINE_FUNCTION, id);
    put_number_field(&line, LINE_NUMBER, function->line + 1);
    put_number_field(&proto->message, ID, id);
    put_number_field(&proto->message, LOCATION_MAPPING, function->module + 1);
    put_bytes_field(&proto->message, LOCATION_LINE, hl_buf_str(&line));
    end_message(proto, LOCATION);
    hl_buf_free(&line);
}

void as_pprof(struct hl_buf *out, const struct imaginary *run)
{
    struct protobuf proto = { .out = out, .strings = 1 };
    put_bytes_field(out, STRING, HL_STR(""));
    put_string_field(&proto, TYPE_NAME, "cpu");
    put_string_field(&proto, TYPE_UNIT, "nanoseconds");
    end_message(&proto, SAMPLE_TYPE);
    for (uint32_t module = 0; module < run->shape.modules; module++) {
        put_number_field(&proto.message, ID, module + 1);
        put_string_field(&proto, MAPPING_FILE, run->modules[module]);
        end_message(&proto, MAPPING);
    }
    for (uint32_t function = 0; function < run->shape.functions; function++)
        put_function(&proto, &run->functions[function], function + 1);
    EACH_STACK (stack, run) {
        for (uint32_t level = stack->depth; level-- > 0;)
            put_number_field(&proto.message, SAMPLE_LOCATION, stack->frames[level] + 1);
        put_number_field(&proto.message, SAMPLE_VALUE, stack->samples * SAMPLE_NANOSECONDS);
        end_message(&proto, SAMPLE);
    }
    hl_buf_free(&proto.message);
}
