#include "instrprof/raw/names.h"

#include "base/parallel.h"
#include "base/zlib.h"
#include "instrprof/formats/lists.h"

/* While the cache is below CACHE_BYTES, it takes all of a profile's names, however many. */
enum { CACHE_BYTES = 64 << 20, MD5_BATCH = 512, AHEAD = 16, NEARBY = 32 };

/*
 * Threads that share an arena wait for each other's page faults. So each thread gets its own arena
 * if there are at least this many bytes of stored names per thread.
 */
enum { OWN_ARENA_BYTES = 1 << 20 };

struct chunk {
    struct pk_text stored;
    struct pk_name_chunk decoded; /* has no names until it is found or decoded */
};

struct worker {
    struct pk_buffer buffer;
    struct pk_arena arena;
    PK_CACHE_LINE_GAP;
};

struct decoding {
    struct pk_cursor section;
    struct pk_name_cache *cache;
    struct pk_arena *arena; /* under the cache's lock */
    PK_VECTOR(struct chunk) chunks;
    PK_VECTOR(struct chunk *) missing;
    unsigned threads;
    struct worker *workers;
    bool has_own_arenas;
};

void pk_name_cache_init(struct pk_name_cache *cache)
{
    *cache = (struct pk_name_cache){0};
    pthread_mutex_init(&cache->lock, NULL);
}

void pk_name_cache_fini(struct pk_name_cache *cache)
{
    pthread_mutex_destroy(&cache->lock);
    pk_table_fini(&cache->chunks);
    pk_arena_fini(&cache->arena);
}

/* The caller holds the lock. */
static bool find_cached(const struct pk_name_cache *cache, struct chunk *chunk)
{
    uint32_t id = pk_table_find(&cache->chunks, &chunk->decoded.key);
    if (id != PK_NONE)
        chunk->decoded = *pk_vector_at(&cache->chunks, id);
    return id != PK_NONE;
}

static void hash_names(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    struct pk_raw_name *names = context;
    for (size_t i = first; i < end; i++)
        names[i].hash = pk_md5(pk_raw_name_text(&names[i]));
}

static void *allocate(struct decoding *decoding, unsigned worker, size_t bytes)
{
    if (decoding->has_own_arenas)
        return pk_arena_alloc(&decoding->workers[worker].arena, bytes);
    pthread_mutex_lock(&decoding->cache->lock);
    void *block = pk_arena_alloc(decoding->arena, bytes);
    pthread_mutex_unlock(&decoding->cache->lock);
    return block;
}

/* Copies the UNPACKED names, with a NUL after each, and lists them. Leaves the hashes unset. */
static struct pk_raw_name *split(struct decoding *decoding, unsigned worker,
                                 struct pk_text unpacked, size_t *count)
{
    struct pk_text rest = unpacked, name;
    for (*count = 0; pk_text_next_field(&rest, PK_NAME_SEPARATOR, &name);)
        ++*count;
    size_t list_size = (*count + 1) * sizeof(struct pk_raw_name);
    struct pk_raw_name *names = allocate(decoding, worker, list_size + unpacked.length + 1);

    char *copy = memcpy((char *)names + list_size, unpacked.start, unpacked.length);
    rest = unpacked;
    for (size_t i = 0; pk_text_next_field(&rest, PK_NAME_SEPARATOR, &name); i++) {
        names[i].start = copy;
        copy += name.length;
        *copy++ = '\0';
    }
    names[*count].start = copy;
    return names;
}

/* Another reader may have decoded the chunk since it was found missing. */
static struct pk_error *decode_chunk(void *context, size_t index, unsigned worker)
{
    struct decoding *decoding = context;
    struct pk_name_cache *cache = decoding->cache;
    struct chunk *chunk = decoding->missing.items[index];
    pthread_mutex_lock(&cache->lock);
    bool is_cached = find_cached(cache, chunk);
    pthread_mutex_unlock(&cache->lock);
    if (is_cached)
        return NULL;

    struct pk_buffer *unpacked = &decoding->workers[worker].buffer;
    PK_TRY(pk_unpack_name_chunk(&decoding->section, chunk->stored, unpacked));
    struct pk_raw_name *names =
        split(decoding, worker, pk_buffer_text(unpacked), &chunk->decoded.count);
    pk_parallel_ranges(decoding->threads, chunk->decoded.count, MD5_BATCH, hash_names, names);
    chunk->decoded.names = names;

    pthread_mutex_lock(&cache->lock);
    if (decoding->arena == &cache->arena && !find_cached(cache, chunk))
        (void)pk_table_add(&cache->chunks, chunk->decoded);
    pthread_mutex_unlock(&cache->lock);
    return NULL;
}

static struct pk_error *decode_chunks(struct decoding *decoding, struct pk_arena *spill)
{
    unsigned threads = decoding->threads;
    struct pk_name_cache *cache = decoding->cache;
    struct pk_cursor in = decoding->section;
    for (struct pk_text stored; pk_next_name_chunk(&in, &stored);)
        *pk_vector_add(&decoding->chunks) =
            (struct chunk){stored, {.key = pk_hash_bytes(stored.start, stored.length)}};
    PK_TRY(pk_cursor_error(&in));

    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < decoding->chunks.count; i++)
        if (!find_cached(cache, &decoding->chunks.items[i]))
            *pk_vector_add(&decoding->missing) = &decoding->chunks.items[i];
    decoding->arena =
        cache->arena.size < CACHE_BYTES || !decoding->missing.count ? &cache->arena : spill;
    pthread_mutex_unlock(&cache->lock);
    size_t bytes = 0;
    for (size_t i = 0; i < decoding->missing.count; i++)
        bytes += decoding->missing.items[i]->stored.length;
    decoding->has_own_arenas = bytes / threads >= OWN_ARENA_BYTES;
    struct pk_error *error =
        pk_parallel_for(threads, decoding->missing.count, decode_chunk, decoding);

    pthread_mutex_lock(&cache->lock);
    for (unsigned i = 0; i < threads; i++)
        pk_arena_adopt(decoding->arena, &decoding->workers[i].arena);
    pthread_mutex_unlock(&cache->lock);
    return error;
}

static void list_names(struct pk_raw_names *names, const struct decoding *decoding)
{
    size_t count = 0;
    for (size_t i = 0; i < decoding->chunks.count; i++)
        count += decoding->chunks.items[i].decoded.count;
    pk_vector_reserve(&names->all, count);
    for (size_t i = 0; i < decoding->chunks.count; i++) {
        struct pk_name_chunk chunk = decoding->chunks.items[i].decoded;
        for (size_t name = 0; name < chunk.count; name++)
            *pk_vector_add(&names->all) = &chunk.names[name];
    }
}

static uint32_t look_up(const struct pk_raw_names *names, uint64_t hash)
{
    struct pk_lookup lookup = pk_index_lookup(&names->index, (uint32_t)hash);
    for (uint32_t id; pk_lookup_next(&lookup, &id);)
        if (names->all.items[id]->hash == hash)
            return id;
    return PK_NONE;
}

static void index_names(struct pk_raw_names *names)
{
    pk_index_reserve(&names->index, names->all.count);
    for (size_t i = 0; i < names->all.count; i++) {
        if (i + AHEAD < names->all.count)
            pk_index_prefetch(&names->index, (uint32_t)names->all.items[i + AHEAD]->hash);
        if (look_up(names, names->all.items[i]->hash) == PK_NONE)
            pk_index_add(&names->index, (uint32_t)names->all.items[i]->hash, (uint32_t)i);
    }
}

/* Looks a few names ahead: the linker drops duplicate inline functions' records, not names. */
const struct pk_raw_name *pk_raw_names_search(struct pk_raw_names *names, uint64_t hash)
{
    size_t at = names->next, end = PK_MIN(at + NEARBY, names->all.count);
    while (at < end && names->all.items[at]->hash != hash)
        at++;
    if (at >= end) {
        if (!names->index.slots)
            index_names(names);
        if ((at = look_up(names, hash)) == PK_NONE)
            return NULL;
    }
    names->next = at + 1;
    return names->all.items[at];
}

struct pk_error *pk_read_raw_names(struct pk_raw_names *names, struct pk_cursor in,
                                   struct pk_name_cache *cache, struct pk_arena *spill,
                                   unsigned threads)
{
    pk_check_inflation(&in, pk_inflated_name_bytes(in), pk_cursor_left(&in));
    PK_TRY(pk_cursor_error(&in));
    struct decoding decoding = {.section = in,
                                .cache = cache,
                                .threads = threads,
                                .workers = pk_alloc_zeroed(threads, sizeof *decoding.workers)};
    struct pk_error *error = decode_chunks(&decoding, spill);
    if (!error)
        list_names(names, &decoding);
    names->are_cached = decoding.arena == &cache->arena;
    for (unsigned i = 0; i < threads; i++)
        pk_buffer_fini(&decoding.workers[i].buffer);
    free(decoding.workers);
    pk_vector_fini(&decoding.missing);
    pk_vector_fini(&decoding.chunks);
    return error;
}

void pk_raw_names_fini(struct pk_raw_names *names)
{
    pk_vector_fini(&names->all);
    pk_index_fini(&names->index);
}
