#include "instrprof/raw/schemas.h"

/* An idle schema is closed once newer idle ones of its class, new or recurring, exceed this. */
enum { NEW_SCHEMA_BYTES = 4 << 20, RECURRING_SCHEMA_BYTES = 256 << 20 };
enum { AHEAD = 8 };

void pk_schemas_init(struct pk_schemas *schemas)
{
    *schemas = (struct pk_schemas){0};
    pk_name_cache_init(&schemas->names);
    pthread_mutex_init(&schemas->lock, NULL);
}

void pk_schemas_fini(struct pk_schemas *schemas)
{
    for (size_t i = 0; i < schemas->open.count; i++)
        pk_schema_free(schemas->open.items[i]);
    pk_vector_fini(&schemas->open);
    pk_table_fini(&schemas->known);
    pthread_mutex_destroy(&schemas->lock);
    pk_name_cache_fini(&schemas->names);
}

/* Takes the open schema with KEY, or else opens MADE, which may be NULL. */
static struct pk_raw_schema *take(struct pk_schemas *schemas, struct pk_schema_key key,
                                  struct pk_raw_schema *made)
{
    pthread_mutex_lock(&schemas->lock);
    uint32_t id = pk_table_find(&schemas->known, &key);
    bool is_known = id != PK_NONE;
    if (!is_known && made)
        id = pk_table_add(&schemas->known, ((struct pk_known_schema){.key = key}));
    struct pk_known_schema *known = id == PK_NONE ? NULL : pk_vector_at(&schemas->known, id);
    if (known && !known->schema && made) {
        made->key = key;
        made->recurs = is_known;
        known->schema = *pk_vector_add(&schemas->open) = made;
    }
    struct pk_raw_schema *schema = known ? known->schema : NULL;
    if (schema)
        schema->users++;
    pthread_mutex_unlock(&schemas->lock);
    return schema;
}

/* Two readers may make the same schema at once. The first to finish opens it for both. */
struct pk_error *pk_schemas_acquire(struct pk_schemas *schemas,
                                    const struct pk_raw_sections *sections, unsigned threads,
                                    struct pk_raw_schema **schema)
{
    struct pk_schema_key key = pk_schema_key_of(sections);
    if ((*schema = take(schemas, key, NULL)))
        return NULL;
    struct pk_raw_schema *made;
    PK_TRY(pk_schema_new(&made, sections, &schemas->names, threads));
    if ((*schema = take(schemas, key, made)) != made)
        pk_schema_free(made);
    return NULL;
}

void pk_schema_release(struct pk_raw_schema *schema)
{
    schema->users--;
}

/* Leaves SCHEMA without runs. */
static void flush(struct pk_raw_schema *schema, struct pk_instr_profile *sum,
                  struct pk_ratio weight, bool appends)
{
    struct pk_instr_addition addition = {&schema->records, schema->input, schema->has_cached_names,
                                         appends};
    addition.input.weight = weight;
    if (schema->run_count)
        pk_instr_add_records(sum, &addition);
    schema->run_count = 0;
    schema->bound = 0;
}

static void close_schema(struct pk_raw_schema *schema, struct pk_instr_profile *sum)
{
    if (schema->run_count && pk_instr_can_take(sum, &schema->input))
        pk_instr_take_records(sum, &schema->records, &schema->input, &schema->store, 1);
    else
        flush(schema, sum, PK_RATIO_ONE, false);
    pk_schema_free(schema);
}

/* Takes the schemas that should be closed out of the readers' reach, the newest first. */
static void withdraw_old_schemas(struct pk_schemas *schemas, pk_schema_list *withdrawn)
{
    struct pk_raw_schema **open = schemas->open.items;
    size_t newer_bytes[2] = {0}, kept = 0;
    for (size_t i = schemas->open.count; i-- > 0;) {
        struct pk_raw_schema *schema = open[i];
        size_t *newer = &newer_bytes[schema->recurs];
        if (schema->users)
            continue;
        if (*newer <= (schema->recurs ? RECURRING_SCHEMA_BYTES : NEW_SCHEMA_BYTES)) {
            *newer +=
                schema->store.arena.size + schema->records.count * sizeof *schema->records.items;
            continue;
        }
        pk_vector_at(&schemas->known, pk_table_find(&schemas->known, &schema->key))->schema = NULL;
        *pk_vector_add(withdrawn) = schema;
        open[i] = NULL;
    }
    for (size_t i = 0; i < schemas->open.count; i++)
        if (open[i])
            open[kept++] = open[i];
    schemas->open.count = kept;
}

static void close_oldest(struct pk_schemas *schemas, struct pk_instr_profile *sum)
{
    pk_schema_list withdrawn = {0};
    pthread_mutex_lock(&schemas->lock);
    withdraw_old_schemas(schemas, &withdrawn);
    pthread_mutex_unlock(&schemas->lock);
    for (size_t i = 0; i < withdrawn.count; i++)
        close_schema(withdrawn.items[i], sum);
    pk_vector_fini(&withdrawn);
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

static void add_extras(struct pk_raw_schema *schema, const struct pk_run *run,
                       const struct pk_instr_input *input)
{
    const uint8_t *bitmap = run->bitmap;
    const struct pk_value_site *sites = run->sites;
    for (size_t i = 0; i < schema->with_extras.count; i++) {
        struct pk_record_with_extras with = schema->with_extras.items[i];
        struct pk_instr_extras *extras = with.extras;
        if (i + AHEAD < schema->with_extras.count &&
            schema->with_extras.items[i + AHEAD].record != PK_NONE)
            __builtin_prefetch(
                &schema->records.items[schema->with_extras.items[i + AHEAD].record].extras);
        for (size_t byte = 0; byte < extras->bitmap_size; byte++)
            extras->bitmap[byte] = *bitmap++ | (schema->run_count ? extras->bitmap[byte] : 0);
        if (with.record != PK_NONE)
            (schema->run_count ? pk_instr_add_sites : pk_instr_set_sites)(
                &schema->records.items[with.record], sites, input, &schema->store);
        sites += pk_site_total(extras->site_counts);
    }
}

/* The caller has made sure that no counter can overflow. Scales the run's own counters. */
static void accumulate(const struct pk_run *run, const struct pk_instr_input *input)
{
    struct pk_raw_schema *schema = run->schema;
    bool saturated = false;
    for (size_t i = 0; !pk_ratio_is_one(input->weight) && i < schema->counter_count; i++)
        if (run->counters[i])
            run->counters[i] = pk_scale_count(run->counters[i], input->weight, &saturated);
    if (schema->run_count)
        add_vector(schema->counters, run->counters, schema->counter_count);
    else
        memcpy(schema->counters, run->counters, schema->counter_count * sizeof *run->counters);
    add_extras(schema, run, input);
    uint32_t precedence =
        schema->run_count ? PK_MIN(schema->input.precedence, input->precedence) : input->precedence;
    schema->input = (struct pk_instr_input){PK_RATIO_ONE, input->position, precedence};
    schema->run_count++;
}

/* A run that might overflow is added record by record, which saturates and tells where. */
static void add_run(struct pk_instr_profile *sum, const struct pk_run *run,
                    const struct pk_instr_input *input, bool appends)
{
    struct pk_raw_schema *schema = run->schema;
    bool saturated = false;
    uint64_t bound = pk_scale_count(run->bound, input->weight, &saturated);
    if (!appends && bound <= PK_MAX_COUNTER - schema->bound) {
        accumulate(run, input);
        schema->bound += bound;
    } else {
        flush(schema, sum, PK_RATIO_ONE, appends);
        accumulate(run, &(struct pk_instr_input){PK_RATIO_ONE, input->position, input->precedence});
        flush(schema, sum, input->weight, appends);
    }
}

void pk_schemas_add_runs(struct pk_schemas *schemas, struct pk_instr_profile *sum,
                         const pk_runs *runs, const struct pk_instr_input *input, bool appends)
{
    bool has_new_schema = false;
    for (size_t i = 0; i < runs->count; i++) {
        add_run(sum, &runs->items[i], input, appends);
        has_new_schema |= runs->items[i].schema->run_count <= 1;
    }
    if (has_new_schema)
        close_oldest(schemas, sum);
}

void pk_schemas_close_all(struct pk_schemas *schemas, struct pk_instr_profile *sum)
{
    for (size_t i = 0; i < schemas->open.count; i++)
        close_schema(schemas->open.items[i], sum);
    schemas->open.count = 0;
}
