#include "binary/spares.h"

#include "hotloop/base/pool.h"

#include <stdatomic.h>

enum {
    MOST_KEPT = 8,        /* since inflated DWARF is large */
    LONG_EFFORT = 8 << 20 /* bytes of DWARF that take some 30 ms to inflate */
};

struct spare {
    struct hl_debug_info info; /* comes first */
    uint64_t file;
    size_t effort;
    bool is_lent;

    /* While it is being opened. */
    struct hl_errand *errand;
    struct hl_search search;
    struct hl_str path;
    struct hl_arena texts; /* of those two */
    uint64_t *addresses;
    atomic_size_t address_count;
};

struct shared_list {
    struct hl_kernel_list list;
    struct hl_str build_id, anchor;
    bool is_copy;
    struct shared_list *next;
};

struct hl_spares {
    pthread_mutex_t infos_lock, lists_lock;
    pthread_cond_t given_back;
    HL_VEC(struct spare *) infos;
    struct shared_list *lists;
    struct hl_kernel_list no_list;
};

static void free_spare(struct spare *spare)
{
    spare->address_count = 0;
    if (spare->errand)
        hl_await_errand(spare->errand, INFINITY);
    hl_debug_info_close(&spare->info);
    hl_arena_free(&spare->texts);
    free(spare->addresses);
    free(spare);
}

struct hl_spares *hl_spares_new(void)
{
    return HL_NEW(struct hl_spares, 1);
}

void hl_spares_empty(struct hl_spares *spares)
{
    HL_EACH (struct spare *, spare, &spares->infos)
        free_spare(*spare);
    HL_VEC_FREE(&spares->infos);
    for (struct shared_list *shared; (shared = spares->lists); free(shared)) {
        spares->lists = shared->next;
        hl_kernel_list_free(&shared->list);
    }
}

void hl_spares_free(struct hl_spares *spares)
{
    if (spares)
        hl_spares_empty(spares);
    free(spares);
}

/* Equal for two openings of a file that has not changed between them. */
static uint64_t identity_of(const struct hl_elf *elf)
{
    uint64_t hash = hl_hash(hl_hash_bytes(elf->path.at, elf->path.length), elf->id.inode);
    return hl_hash(hl_hash(hash, (uint64_t)elf->modified_at), elf->image.length);
}

/* One that is not lent, if there is such a one. */
static struct spare *find_spare(const struct hl_spares *spares, uint64_t file)
{
    struct spare *found = NULL;
    HL_EACH (struct spare *, spare, &spares->infos) {
        if ((*spare)->file == file && (!found || found->is_lent))
            found = *spare;
    }
    return found;
}

/* It takes the place of the one that is quickest to open again. */
static struct spare *add_spare(struct hl_spares *spares, uint64_t file, size_t effort)
{
    struct spare **cheapest = NULL, *added = HL_NEW(struct spare, 1);
    added->file = file;
    added->effort = effort;
    HL_EACH (struct spare *, spare, &spares->infos) {
        if (!(*spare)->is_lent && (!cheapest || (*spare)->effort < (*cheapest)->effort))
            cheapest = spare;
    }
    if (cheapest && spares->infos.count >= MOST_KEPT) {
        free_spare(*cheapest);
        *cheapest = spares->infos.at[--spares->infos.count];
    }
    HL_PUSH(&spares->infos, added);
    return added;
}

/* In a large file, one unit can take longer to index than a key should wait. */
static void open_with_units(void *context)
{
    struct spare *spare = context;
    const struct hl_function_index *index;
    hl_debug_info_open(&spare->info, &spare->search, spare->path);
    for (size_t i = 0; i < spare->address_count; i++) {
        struct hl_debug_unit *unit = hl_unit_at(&spare->info, spare->addresses[i]);
        if (unit)
            hl_unit_function_at(unit, spare->addresses[i], &index);
    }
}

/* It opens the file again, since it outlives the binary. An image in memory has no debug data. */
static void start_opening(struct spare *spare, const struct hl_debug_request *request)
{
    const struct hl_elf *file = hl_debug_file_of(request->binary);
    spare->info.lack = file->path.length ? HL_BINARY_CHANGED : HL_DEBUG_DATA_MISSING;
    if (!file->path.length || !hl_elf_open(&spare->info.elf, file->path.at) ||
        identity_of(&spare->info.elf) != spare->file)
        return;
    if (spare->effort > LONG_EFFORT) {
        spare->search = *request->search;
        spare->search.symfs =
            hl_arena_copy(&spare->texts, request->search->symfs, strlen(request->search->symfs));
        spare->path =
            (struct hl_str){ hl_arena_copy(&spare->texts, request->path.at, request->path.length),
                             request->path.length };
        spare->addresses =
            hl_duplicate(request->addresses, request->address_count, sizeof(uint64_t));
        spare->address_count = request->address_count;
        spare->errand = hl_start_errand(open_with_units, spare);
    }
    if (!spare->errand)
        hl_debug_info_open(&spare->info, request->search, request->path);
}

/* NULL if `only_new` and there is one already. */
static struct spare *lend(struct hl_spares *spares, const struct hl_debug_request *request,
                          bool only_new)
{
    uint64_t file = identity_of(hl_debug_file_of(request->binary));
    size_t effort = hl_debug_info_opening_effort(request->binary);
    pthread_mutex_lock(&spares->infos_lock);
    struct spare *spare;
    while ((spare = find_spare(spares, file)) && spare->is_lent && effort > HL_SLOW_TO_OPEN &&
           !only_new)
        pthread_cond_wait(&spares->given_back, &spares->infos_lock);
    if (spare && only_new) {
        pthread_mutex_unlock(&spares->infos_lock);
        return NULL;
    }
    bool is_new = !spare || spare->is_lent;
    if (is_new)
        spare = add_spare(spares, file, effort);
    spare->is_lent = true;
    pthread_mutex_unlock(&spares->infos_lock);
    if (is_new)
        start_opening(spare, request);
    return spare;
}

struct hl_debug_info *hl_borrow_debug_info(struct hl_spares *spares,
                                           const struct hl_debug_request *request, double patience)
{
    struct spare *spare = lend(spares, request, false);
    if (spare->errand && !hl_await_errand(spare->errand, patience)) {
        hl_give_back(spares, &spare->info);
        return NULL;
    }
    spare->errand = NULL;
    return &spare->info;
}

void hl_give_back(struct hl_spares *spares, struct hl_debug_info *info)
{
    pthread_mutex_lock(&spares->infos_lock);
    ((struct spare *)info)->is_lent = false;
    pthread_cond_broadcast(&spares->given_back);
    pthread_mutex_unlock(&spares->infos_lock);
}

void hl_prepare_debug_info(struct hl_spares *spares, const struct hl_debug_request *request)
{
    struct spare *spare = lend(spares, request, true);
    if (spare)
        hl_give_back(spares, &spare->info);
}

static struct hl_kernel_list *list_for(struct hl_spares *spares, const struct hl_kernel *kernel,
                                       FILE *file)
{
    for (struct shared_list *shared = spares->lists; shared; shared = shared->next) {
        if (hl_str_equal(shared->build_id, kernel->build_id) &&
            hl_str_equal(shared->anchor, kernel->anchor) && shared->is_copy == kernel->is_copy) {
            fclose(file);
            return &shared->list;
        }
    }
    struct shared_list *shared = HL_NEW(struct shared_list, 1);
    *shared = (struct shared_list){
        { .text.file = file }, kernel->build_id, kernel->anchor, kernel->is_copy, spares->lists
    };
    spares->lists = shared;
    return &shared->list;
}

bool hl_read_kernel(struct hl_spares *spares, struct hl_kernel *kernel,
                    const struct hl_search *search)
{
    pthread_mutex_lock(&spares->lists_lock);
    if (!kernel->list) {
        FILE *copy = hl_kernel_open_copy(kernel);
        kernel->list = copy ? list_for(spares, kernel, copy) : &spares->no_list;
    }
    bool has_more = hl_kernel_list_read_more(kernel->list, kernel->anchor);
    bool may_improve = kernel->is_copy || kernel->list == &spares->no_list;
    FILE *running = !has_more && may_improve && !hl_kernel_list_suffices(kernel)
                        ? hl_kernel_open_running(kernel, search)
                        : NULL;
    if (running) {
        kernel->list = list_for(spares, kernel, running);
        has_more = true;
    }
    pthread_mutex_unlock(&spares->lists_lock);
    return has_more;
}
