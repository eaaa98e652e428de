#include "instrprof/raw/layouts.h"

/* The memory of the open layouts, other than the newest of each sort. */
enum { NEW_LAYOUT_BYTES = 4 << 20, RECURRING_LAYOUT_BYTES = 256 << 20 };
enum { AHEAD = 8 };

void pk_layouts_init(struct pk_layouts *layouts)
{
    *layouts = (struct pk_layouts){0};
    pk_name_cache_init(&layouts->names);
    pthread_mutex_init(&layouts->lock, NULL);
}

void pk_layouts_fini(struct pk_layouts *layouts)
{
    for (size_t i = 0; i < layouts->open.count; i++)
        pk_layout_free(layouts->open.items[i]);
    pk_vector_fini(&layouts->open);
    pk_table_fini(&layouts->known);
    pthread_mutex_destroy(&layouts->lock);
    pk_name_cache_fini(&layouts->names);
}

/* Takes the open layout with KEY, or else opens MADE, which may be NULL. */
static struct pk_raw_layout *take(struct pk_layouts *layouts, struct pk_layout_key key,
                                  struct pk_raw_layout *made)
{
    pthread_mutex_lock(&layouts->lock);
    uint32_t id = pk_table_find(&layouts->known, &key);
    bool is_known = id != PK_NONE;
    if (!is_known && made)
        id = pk_table_add(&layouts->known, ((struct pk_known_layout){.key = key}));
    struct pk_known_layout *known = id == PK_NONE ? NULL : pk_vector_at(&layouts->known, id);
    if (known && !known->layout && made) {
        made->key = key;
        known->layout = *pk_vector_add(&layouts->open) = made;
    }
    struct pk_raw_layout *layout = known ? known->layout : NULL;
    if (layout) {
        layout->users++;
        layout->recurs |= is_known;
    }
    pthread_mutex_unlock(&layouts->lock);
    return layout;
}

/* Two readers may make the same layout at once. The first to finish opens it for both. */
struct pk_error *pk_layouts_acquire(struct pk_layouts *layouts,
                                    const struct pk_raw_sections *sections, unsigned threads,
                                    struct pk_raw_layout **layout)
{
    struct pk_layout_key key = pk_layout_key_of(sections);
    if ((*layout = take(layouts, key, NULL)))
        return NULL;
    struct pk_raw_layout *made;
    PK_TRY(pk_layout_new(&made, sections, &layouts->names, threads));
    if ((*layout = take(layouts, key, made)) != made)
        pk_layout_free(made);
    return NULL;
}

void pk_layout_release(struct pk_raw_layout *layout)
{
    layout->users--;
}

/* Leaves LAYOUT without runs. */
static void flush(struct pk_raw_layout *layout, struct pk_instr_profile *sum,
                  struct pk_ratio weight, bool appends)
{
    struct pk_instr_addition addition = {&layout->records, layout->input, layout->has_cached_names,
                                         appends};
    addition.input.weight = weight;
    if (layout->run_count)
        pk_instr_add_records(sum, &addition);
    layout->run_count = 0;
    layout->bound = 0;
}

static void close_layout(struct pk_raw_layout *layout, struct pk_instr_profile *sum)
{
    if (layout->run_count && pk_instr_can_take(sum, &layout->input))
        pk_instr_take_records(sum, &layout->records, &layout->input, &layout->store, 1);
    else
        flush(layout, sum, PK_RATIO_ONE, false);
    pk_layout_free(layout);
}

/* Takes a layout that should be closed out of the readers' reach. NULL if there is none. */
static struct pk_raw_layout *withdraw_old_layout(struct pk_layouts *layouts)
{
    struct pk_raw_layout **open = layouts->open.items;
    size_t newer_bytes[2] = {0};
    for (size_t i = layouts->open.count; i-- > 0;) {
        struct pk_raw_layout *layout = open[i];
        size_t *newer = &newer_bytes[layout->recurs];
        if (layout->users)
            continue;
        if (*newer > (layout->recurs ? RECURRING_LAYOUT_BYTES : NEW_LAYOUT_BYTES)) {
            pk_vector_at(&layouts->known, pk_table_find(&layouts->known, &layout->key))->layout =
                NULL;
            memmove(open + i, open + i + 1,
                    (--layouts->open.count - i) * sizeof(struct pk_raw_layout *));
            return layout;
        }
        *newer += layout->store.arena.size + layout->records.count * sizeof *layout->records.items;
    }
    return NULL;
}

static void close_oldest(struct pk_layouts *layouts, struct pk_instr_profile *sum)
{
    for (;;) {
        pthread_mutex_lock(&layouts->lock);
        struct pk_raw_layout *layout = withdraw_old_layout(layouts);
        pthread_mutex_unlock(&layouts->lock);
        if (!layout)
            return;
        close_layout(layout, sum);
    }
}

static void add_vector(uint64_t *into, const uint64_t *from, size_t count)
{
    size_t i = 0;
    for (; i + PK_LANES <= count; i += PK_LANES) {
        pk_lanes sum, more;
        memcpy(&sum, into + i, sizeof sum);
        memcpy(&more, from + i, sizeof more);
        sum += more;
        memcpy(into + i, &sum, sizeof sum);
    }
    for (; i < count; i++)
        into[i] += from[i];
}

static void add_extras(struct pk_raw_layout *layout, const struct pk_run *run,
                       const struct pk_instr_input *input)
{
    const uint8_t *bitmap = run->bitmap;
    const struct pk_value_site *sites = run->sites;
    for (size_t i = 0; i < layout->with_extras.count; i++) {
        struct pk_record_with_extras with = layout->with_extras.items[i];
        struct pk_instr_extras *extras = with.extras;
        if (i + AHEAD < layout->with_extras.count &&
            layout->with_extras.items[i + AHEAD].record != PK_NONE)
            __builtin_prefetch(
                &layout->records.items[layout->with_extras.items[i + AHEAD].record].extras);
        for (size_t byte = 0; byte < extras->bitmap_size; byte++)
            extras->bitmap[byte] = *bitmap++ | (layout->run_count ? extras->bitmap[byte] : 0);
        if (with.record != PK_NONE)
            (layout->run_count ? pk_instr_add_sites : pk_instr_set_sites)(
                &layout->records.items[with.record], sites, input, &layout->store);
        sites += pk_site_total(extras->site_counts);
    }
}

/* The caller has made sure that no counter can overflow. Scales the run's own counters. */
static void accumulate(const struct pk_run *run, const struct pk_instr_input *input)
{
    struct pk_raw_layout *layout = run->layout;
    bool saturated = false;
    for (size_t i = 0; !pk_ratio_is_one(input->weight) && i < layout->counter_count; i++)
        if (run->counters[i])
            run->counters[i] = pk_scale_count(run->counters[i], input->weight, &saturated);
    if (layout->run_count)
        add_vector(layout->counters, run->counters, layout->counter_count);
    else
        memcpy(layout->counters, run->counters, layout->counter_count * sizeof *run->counters);
    add_extras(layout, run, input);
    uint32_t precedence =
        layout->run_count ? PK_MIN(layout->input.precedence, input->precedence) : input->precedence;
    layout->input = (struct pk_instr_input){PK_RATIO_ONE, input->position, precedence};
    layout->run_count++;
}

/* A run that might overflow is added record by record, which saturates and tells where. */
void pk_layouts_add_run(struct pk_layouts *layouts, struct pk_instr_profile *sum,
                        const struct pk_run *run, const struct pk_instr_input *input, bool appends)
{
    struct pk_raw_layout *layout = run->layout;
    bool saturated = false;
    uint64_t bound = pk_scale_count(run->bound, input->weight, &saturated);
    if (!appends && bound <= PK_MAX_COUNTER - layout->bound) {
        accumulate(run, input);
        layout->bound += bound;
    } else {
        flush(layout, sum, PK_RATIO_ONE, appends);
        accumulate(run, &(struct pk_instr_input){PK_RATIO_ONE, input->position, input->precedence});
        flush(layout, sum, input->weight, appends);
    }
    if (layout->run_count <= 1)
        close_oldest(layouts, sum);
}

void pk_layouts_close_all(struct pk_layouts *layouts, struct pk_instr_profile *sum)
{
    for (size_t i = 0; i < layouts->open.count; i++)
        close_layout(layouts->open.items[i], sum);
    layouts->open.count = 0;
}
