/* Holding a key down over a link of 56 kbit/s with a round trip of 200 ms. Like SSH, the link takes
 * all that it is given at once, so the program cannot tell from its writes that it is slow. */
#include "hotloop/base/stopwatch.h"
#include "support/bench.h"
#include "support/imaginary.h"
#include "support/pty.h"

#include <math.h>
#include <unistd.h>

#define STATUS_QUERY "\033[5n"
#define STATUS_ANSWER "\033[0n"

static const double bytes_per_second = 56000.0 / 8, one_way_seconds = 0.1;
static const double key_interval = 1.0 / 30, quiet_seconds = 0.6;

enum { HELD_KEYS = 90, PHASES = 3 };

/* Bytes on their way in one direction. */
struct line {
    struct hl_buf bytes;
    HL_VEC(double) arrivals; /* of each byte */
    size_t arrived;
};

/* The program, the link, and a terminal that does nothing but say that it is well when asked. */
struct link {
    struct pty pty;
    struct line up, down;
    double last_drawn; /* when the last byte arrived */
};

static void transmit(struct line *line, struct hl_str bytes)
{
    double arrival = hl_seconds_now() + one_way_seconds;
    if (line->arrivals.count)
        arrival = fmax(arrival, HL_LAST(&line->arrivals));
    hl_buf_add(&line->bytes, bytes);
    for (size_t i = 1; i <= bytes.length; i++)
        HL_PUSH(&line->arrivals, arrival + (double)i / bytes_per_second);
}

static size_t due_now(const struct line *line)
{
    size_t due = line->arrived;
    while (due < line->arrivals.count && line->arrivals.at[due] <= hl_seconds_now())
        due++;
    return due;
}

/* Waits a millisecond or so, and passes on what is due. */
static void relay(struct link *link)
{
    size_t count = pty_receive(&link->pty, 1);
    transmit(&link->down,
             hl_str_from(hl_buf_str(&link->pty.received), link->pty.received.length - count));
    for (size_t due = due_now(&link->down); link->down.arrived < due;) {
        link->last_drawn = link->down.arrivals.at[link->down.arrived++];
        if (hl_str_ends((struct hl_str){ link->down.bytes.at, link->down.arrived }, STATUS_QUERY))
            transmit(&link->up, HL_STR(STATUS_ANSWER));
    }
    /* A key's bytes travel in one packet. */
    size_t due = due_now(&link->up);
    if (due > link->up.arrived &&
        (due == link->up.bytes.length ||
         link->up.arrivals.at[due] > link->up.arrivals.at[due - 1] + 2 / bytes_per_second)) {
        struct hl_buf packet = { 0 };
        hl_buf_add(&packet, hl_str_slice(hl_buf_str(&link->up.bytes), link->up.arrived, due));
        pty_send(&link->pty, packet.at);
        hl_buf_free(&packet);
        link->up.arrived = due;
    }
}

/* Seconds from now until the screen stops changing. */
static double settle(struct link *link)
{
    double start = link->last_drawn = hl_seconds_now();
    while (hl_seconds_now() < link->last_drawn + quiet_seconds)
        relay(link);
    return link->last_drawn - start;
}

static double hold(struct link *link, const char *key, int presses)
{
    double start = hl_seconds_now();
    for (int i = 0; i < presses; i++) {
        while (hl_seconds_now() < start + i * key_interval)
            relay(link);
        transmit(&link->up, hl_str_of(key));
    }
    return settle(link);
}

static int browse(void *path)
{
    return execl(HOTLOOP, HOTLOOP, (const char *)path, (char *)NULL);
}

static void free_line(struct line *line)
{
    hl_buf_free(&line->bytes);
    HL_VEC_FREE(&line->arrivals);
}

int main(void)
{
    static const struct {
        const char *what, *key;
    } held[] = { { "Down, held for 3 s", "j" },
                 { "a page down, held for 3 s", " " },
                 { "next metric, held for 3 s", "m" } };
    const struct shape shape = {
        .functions = 6000, .modules = 9, .threads = 4, .stacks = 6000, .depth = 3
    };
    struct scratch scratch = { 0 };
    struct link link = { 0 };
    pty_start(&link.pty, "xterm-256color", browse,
              (void *)imaginary_input(&scratch, "perf script", shape, 1));
    if (!pty_await(&link.pty, "help"))
        hl_fatal("hotloop showed no screen");
    settle(&link);

    bench_title("Over 56 kbit/s and 200 ms: from the last key until the screen is still");
    double screen = hold(&link, "\f", 1);
    bench_line("one whole screen", "", "%.2f s", screen);
    for (size_t i = 0; i < HL_COUNT_OF(held); i++) {
        /* It depends on where between two screens the last key falls, so that is varied. */
        double seconds = 0;
        for (int more = 0; more < PHASES; more++)
            seconds += hold(&link, held[i].key, HELD_KEYS + 3 * more) / PHASES;
        bench_line(held[i].what, "about 1x", "%.2f s, %.1fx a whole screen", seconds,
                   seconds / screen);
    }
    pty_free(&link.pty);
    free_line(&link.up);
    free_line(&link.down);
    scratch_free(&scratch);
    return 0;
}
