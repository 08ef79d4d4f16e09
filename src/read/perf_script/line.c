#include "read/perf_script/line.h"

#include "read/lines.h"

/* perf pads a period to 10 columns, an id to at most 7 and an address to 16. */
enum { PERIOD_WIDTH = 10, ADDRESS_WIDTH = 16 };

/* "812.004511:", with six decimals or nine. */
static bool parse_time(struct hl_str word, uint64_t *time)
{
    struct hl_str whole, decimals;
    uint64_t seconds, fraction;
    if (!hl_str_eat_end(&word, ":") || !hl_str_split(word, '.', &whole, &decimals) ||
        (decimals.length != 6 && decimals.length != 9) || !hl_parse_uint(whole, &seconds) ||
        !hl_parse_uint(decimals, &fraction) || seconds > UINT32_MAX)
        return false;
    *time = seconds * 1000000000 + fraction * (decimals.length == 6 ? 1000 : 1);
    return true;
}

static bool parse_task_id(struct hl_str text, uint32_t *id)
{
    *id = HL_NONE;
    return hl_str_is(text, "-1") || hl_parse_id(text, id);
}

/* "4712" or "4711/4712" */
static bool parse_ids(struct hl_str word, struct hl_script_sample *sample)
{
    struct hl_str process = HL_STR("-1");
    uint32_t pid, tid;
    hl_str_split(word, '/', &process, &word);
    if (!parse_task_id(process, &pid) || !parse_task_id(word, &tid))
        return false;
    sample->pid = pid;
    sample->tid = tid;
    return true;
}

static bool is_cpu(struct hl_str word)
{
    int64_t cpu;
    return hl_str_eat(&word, "[") && hl_str_eat_end(&word, "]") && hl_parse_int(word, &cpu);
}

/* The letters of `-F +misc`: "K" for the kernel, "U" for user code, and so on. */
static bool is_mode(struct hl_str word)
{
    for (size_t i = 0; i < word.length; i++) {
        if (hl_str_find_byte(HL_STR("KUHGgMESp"), word.at[i]) == HL_NOT_FOUND)
            return false;
    }
    return word.length > 0;
}

/* From the right, since a command can hold spaces, digits and brackets. */
static void parse_task(struct hl_str text, struct hl_script_sample *sample)
{
    struct hl_str before = text, word = hl_take_last_word(&before);
    if (is_mode(word) && hl_str_trim(before).length) {
        text = before;
        word = hl_take_last_word(&before);
    }
    if (is_cpu(word)) {
        text = before;
        word = hl_take_last_word(&before);
    }
    sample->command = hl_str_trim(parse_ids(word, sample) ? before : text);
}

static bool is_event(struct hl_str word)
{
    return word.length > 1 && hl_str_ends(word, ":");
}

static void parse_after_time(struct hl_str rest, struct hl_script_sample *sample)
{
    struct hl_str after_first = rest, first = { 0 }, second = { 0 };
    hl_str_next_word(&after_first, &first);
    struct hl_str after_second = after_first;
    hl_str_next_word(&after_second, &second);
    uint64_t period;
    if (hl_parse_uint(first, &period) &&
        (is_event(second) || rest.length - after_first.length < ADDRESS_WIDTH)) {
        sample->period = (double)period;
        rest = after_first;
        first = second;
        after_first = after_second;
    }
    sample->rest = is_event(first) ? after_first : rest;
    if (is_event(first))
        sample->event = hl_str_slice(first, 0, first.length - 1);
}

/* With no time between them, a period is told from an id by its width or by the id before it. */
static bool parse_before_event(struct hl_str text, struct hl_script_sample *sample)
{
    struct hl_str before = text, last = hl_take_last_word(&before);
    struct hl_str earlier = before, previous = hl_take_last_word(&earlier);
    size_t width = before.length + last.length - earlier.length - previous.length;
    uint64_t period;
    if (hl_parse_uint(last, &period) &&
        (width >= PERIOD_WIDTH || is_cpu(previous) || parse_ids(previous, sample))) {
        sample->period = (double)period;
        text = before;
    }
    parse_task(text, sample);
    return sample->tid != HL_NONE || hl_known(sample->period);
}

static const struct hl_script_sample no_fields = { .pid = HL_NONE,
                                                   .tid = HL_NONE,
                                                   .period = HL_UNKNOWN };

bool hl_script_parse_sample(struct hl_str line, struct hl_script_sample *sample)
{
    *sample = no_fields;
    struct hl_str rest = line, word, event = { 0 };
    while (hl_str_next_word(&rest, &word)) {
        if (!is_event(word))
            continue;
        if (parse_time(word, &sample->time)) {
            sample->has_time = true;
            parse_task(hl_str_slice(line, 0, (size_t)(word.at - line.at)), sample);
            parse_after_time(rest, sample);
            return true;
        }
        if (!event.length && hl_is_letter(word.at[0]))
            event = word;
    }
    if (!event.length)
        return false;
    size_t start = (size_t)(event.at - line.at);
    sample->event = hl_str_slice(event, 0, event.length - 1);
    sample->rest = hl_str_from(line, start + event.length);
    return parse_before_event(hl_str_slice(line, 0, start), sample);
}

/* As perf prints one: with no 0x or zeros in front. A word of prose has no digit. */
static bool is_address(struct hl_str word)
{
    uint64_t address;
    size_t letters = 0;
    while (letters < word.length && hl_is_letter(word.at[letters]))
        letters++;
    return letters < word.length && (word.at[0] != '0' || word.length == 1) &&
           hl_parse_hex(word, &address);
}

size_t hl_script_find_frame(struct hl_str line)
{
    struct hl_str rest = line, word;
    for (size_t start = 0; hl_str_next_word(&rest, &word); start = line.length - rest.length) {
        size_t width = line.length - rest.length - start;
        /* One space sets it apart, and the field before it can end in another. */
        if (width > ADDRESS_WIDTH && width <= ADDRESS_WIDTH + 2 && is_address(word))
            return start;
    }
    return HL_NOT_FOUND;
}

void hl_script_parse_bare_sample(struct hl_str line, struct hl_script_sample *sample)
{
    size_t frame = hl_script_find_frame(line);
    *sample = no_fields;
    sample->rest = hl_str_from(line, frame);
    parse_before_event(hl_str_slice(line, 0, frame), sample);
}

/* The text without the fields that can follow a frame: its instruction, registers or branches. */
static struct hl_str without_later_fields(struct hl_str text)
{
    text = hl_str_slice(text, 0, hl_str_find(text, HL_STR(" insn: ")));
    text = hl_str_slice(text, 0, hl_str_find(text, HL_STR(" ilen: ")));
    if (hl_str_ends(text, ")"))
        return text;
    size_t open = HL_MIN(hl_str_find(text, HL_STR(" (/")), hl_str_find(text, HL_STR(" ([")));
    size_t close = hl_str_find(hl_str_from(text, open), HL_STR(") "));
    return close == HL_NOT_FOUND ? text : hl_str_slice(text, 0, open + close + 1);
}

/* The object is in the last balanced parentheses, which a space sets apart from a name's own. */
static struct hl_str take_object(struct hl_str *text)
{
    if (!hl_str_ends(*text, ")"))
        return HL_STR("");
    size_t open = text->length, depth = 0;
    do {
        open--;
        depth += text->at[open] == ')';
        depth -= text->at[open] == '(';
    } while (depth && open);
    if (depth || (open && !hl_is_space(text->at[open - 1])))
        return HL_STR("");
    struct hl_str object = hl_str_slice(*text, open + 1, text->length - 1);
    *text = hl_str_trim(hl_str_slice(*text, 0, open));
    hl_str_eat_end(&object, " (deleted)");
    return object;
}

bool hl_script_parse_frame(struct hl_str line, struct hl_script_frame *frame)
{
    struct hl_str address, name, offset;
    *frame = (struct hl_script_frame){ 0 };
    if (!hl_str_next_word(&line, &address) || !hl_parse_hex(address, &frame->address))
        return false;
    line = hl_str_trim(without_later_fields(line));
    struct hl_str object = take_object(&line);
    frame->is_inlined = hl_str_is(object, "inlined");
    if (!frame->is_inlined && !hl_str_is(object, "[unknown]"))
        frame->object = object;
    if (hl_str_split_last(line, '+', &name, &offset) && hl_str_starts(offset, "0x")) {
        uint64_t distance;
        frame->start = hl_parse_hex(offset, &distance) ? frame->address - distance : 0;
        line = name;
    }
    if (!hl_str_is(line, "[unknown]"))
        frame->function = line;
    return true;
}
