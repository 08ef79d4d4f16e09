/* How every reader fills a profile. Functions named hl_find_ return the equal item if there is one
 * and add it otherwise; those named hl_add_ always add. Texts are copied. */
#ifndef HOTLOOP_MODEL_BUILDER_H
#define HOTLOOP_MODEL_BUILDER_H

#include "hotloop/model/profile.h"

/* Collects the profiles of one input. */
struct hl_builder {
    struct hl_names *names;
    HL_VEC(struct hl_profile *) profiles;
};

/* Starts the next profile; a comparison page starts one for each run. The builder owns it.
 * An empty label leaves the run to be named after its input. */
struct hl_profile *hl_builder_begin(struct hl_builder *builder, struct hl_str label);
void hl_builder_free(struct hl_builder *builder);

/* By path or base name. Empty text gives HL_NONE. */
hl_module_id hl_find_module(struct hl_profile *profile, struct hl_str path);

/* Starting points for hl_add_node and hl_find_function, with every unknown field set as such. */
struct hl_node hl_function_node(hl_module_id module, hl_name name);
struct hl_node hl_loop_node(const struct hl_profile *profile, hl_node_id parent);

hl_node_id hl_add_node(struct hl_profile *profile, struct hl_node node);
/* By module, name, file and number, among the functions that came through here. */
hl_node_id hl_find_function(struct hl_profile *profile, struct hl_node function);
/* The one function for all the code of a module that has no name. The module may be HL_NONE. */
hl_node_id hl_find_unnamed(struct hl_profile *profile, hl_module_id module);

/* A remark that is there already is not repeated. The second is one of our own, on a whole node. */
void hl_add_remark(struct hl_profile *profile, struct hl_remark remark);
void hl_remark_on(struct hl_profile *profile, hl_node_id node, hl_name text);

/* States a function's categories: call it once for each, with its part of 1. */
void hl_add_category(struct hl_profile *profile, hl_node_id function, struct hl_str category,
                     double fraction);

/* A profile needs at least one event. MAQAO's has an empty name. */
hl_event_id hl_find_event(struct hl_profile *profile, struct hl_str name);

/* Stated cost. A loop's or function's HL_COVERAGE and HL_TIME include its inner loops. */
void hl_state(struct hl_profile *profile, hl_event_id event, hl_node_id node, hl_measure measure,
              double value);

/* Sampled cost. A site with an offset is known by module and offset; one without, by node and
 * place. Inlined code has a site in the function that holds it, whose place lists the calls. */
hl_place_id hl_find_place(struct hl_profile *profile, struct hl_place place);
hl_site_id hl_find_site(struct hl_profile *profile, struct hl_site site);
/* Among many sites, finding one is mostly waiting for memory. This has the waits for some dozens
 * overlap, and changes nothing. */
void hl_prefetch_sites(const struct hl_profile *profile, const struct hl_site *sites, size_t count);
/* The site of a node, or of a line in it, for formats without addresses. */
hl_site_id hl_find_site_in(struct hl_profile *profile, hl_node_id node, hl_place_id place);
hl_frame_id hl_find_frame(struct hl_profile *profile, hl_frame_id caller, hl_site_id site);
hl_frame_id hl_find_marked_frame(struct hl_profile *profile, struct hl_frame frame);
/* HL_NONE if it is not there. */
hl_frame_id hl_known_frame(const struct hl_profile *profile, struct hl_frame frame);
/* The root of the stacks that were cut. Its function is "[cut stack]", of no module. */
hl_frame_id hl_find_cut_frame(struct hl_profile *profile);
hl_thread_id hl_find_thread(struct hl_profile *profile, struct hl_thread thread);
/* Adds the weight to that of the cost with the same site, callers, thread and slice. */
void hl_charge(struct hl_profile *profile, hl_event_id event, struct hl_cost cost);

/* Sets a fact for the run information. An empty value sets nothing. */
void hl_set_fact(struct hl_profile *profile, const char *key, struct hl_str value);
HL_PRINTF(3, 4)
void hl_set_factf(struct hl_profile *profile, const char *key, const char *format, ...);

/* These set a field of the profile, and the fact that shows it. A count of 0 sets nothing. */
void hl_set_thread_count(struct hl_profile *profile, uint64_t count);
void hl_set_rank_count(struct hl_profile *profile, uint64_t count);
void hl_mark_partial(struct hl_profile *profile, const char *why);
void hl_mark_lacking_costs(struct hl_profile *profile, const char *why);
/* Sets the count of threads from the table of them, for an input of one host that lists them all.
 */
void hl_count_threads(struct hl_profile *profile);

/* A note that is there already is not repeated. */
HL_PRINTF(2, 3) void hl_add_note(struct hl_profile *profile, const char *format, ...);

#endif
