#include "support/functions.h"

const char *module_of(const struct hl_profile *profile, const char *function)
{
    const struct hl_node *node = &profile->nodes.at[function_named(profile, function)];
    return hl_name_text(profile->names, hl_module_name(profile, node));
}

double count_at_line(const struct hl_profile *profile, const char *file, uint32_t line)
{
    double count = 0;
    HL_EACH (const struct hl_cost, cost, &profile->events.at[profile->default_event].costs) {
        hl_place_id id = profile->sites.at[cost->site].place;
        if (id != HL_NONE && profile->places.at[id].line == line &&
            hl_str_is(hl_name_str(profile->names, profile->places.at[id].file), file))
            count += cost->weight.count;
    }
    return count;
}

struct hl_edge edge_between(const struct hl_profile *profile, const char *caller,
                            const char *callee)
{
    struct hl_edge sum = { function_named(profile, caller), function_named(profile, callee), 0, 0 };
    HL_EACH (const struct hl_edge, edge, &profile->events.at[profile->default_event].edges) {
        if (edge->caller == sum.caller && edge->callee == sum.callee) {
            sum.count += edge->count;
            sum.calls += edge->calls;
        }
    }
    return sum;
}
