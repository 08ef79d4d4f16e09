#include "hotloop/model/rename.h"

#include "hotloop/model/code.h"

static void rename_structure(struct hl_profile *profile, const hl_name *moved)
{
    HL_EACH (struct hl_module, module, &profile->modules) {
        module->name = moved[module->name];
        module->path = moved[module->path];
        module->build_id = moved[module->build_id];
    }
    HL_EACH (struct hl_node, node, &profile->nodes) {
        node->name = moved[node->name];
        node->symbol = moved[node->symbol];
        node->file = moved[node->file];
        node->category = moved[node->category];
        node->options = moved[node->options];
        node->remark = moved[node->remark];
    }
    HL_EACH (struct hl_share, split, &profile->splits)
        split->key = moved[split->key];
    HL_EACH (struct hl_place, place, &profile->places) {
        place->file = moved[place->file];
        place->inlined = moved[place->inlined];
    }
    HL_EACH (struct hl_thread, thread, &profile->threads) {
        thread->host = moved[thread->host];
        thread->command = moved[thread->command];
    }
}

static void rename_codes(struct hl_codes *codes, const hl_name *moved)
{
    for (size_t i = 0; i < codes->all.count; i++) {
        HL_EACH (struct hl_label, label, &codes->all.at[i]->labels)
            label->name = moved[label->name];
    }
    HL_EACH (struct hl_checksum, checksum, &codes->checksums)
        checksum->file = moved[checksum->file];
    HL_EACH (struct hl_carried_source, source, &codes->sources)
        source->file = moved[source->file];
}

void hl_profile_rename(struct hl_profile *profile, struct hl_names *names)
{
    if (profile->names == names)
        return;
    hl_name *moved = HL_NEW(hl_name, hl_names_count(profile->names));
    for (hl_name old = 1; old < hl_names_count(profile->names); old++)
        moved[old] = hl_intern(names, hl_name_str(profile->names, old));
    profile->names = names;
    profile->label = moved[profile->label];
    profile->path = moved[profile->path];
    rename_structure(profile, moved);
    HL_EACH (struct hl_event, event, &profile->events) {
        event->name = moved[event->name];
        event->unit = moved[event->unit];
    }
    HL_EACH (struct hl_fact, fact, &profile->facts)
        *fact = (struct hl_fact){ moved[fact->key], moved[fact->value] };
    HL_EACH (hl_name, note, &profile->notes)
        *note = moved[*note];
    if (profile->codes)
        rename_codes(profile->codes, moved);
    free(moved);
}
