#include "object/source_map.h"

#include "names/canonical.h"
#include "object/debug_info.h"
#include "object/probes.h"

struct reading {
    struct pk_source_map *map;
    struct pk_names *names;
    struct pk_debug_info debug;
};

static pk_name find_spelling(struct pk_names *names, struct pk_text text)
{
    pk_name name = pk_names_find(names, text);
    if (name != PK_NONE || !names->hash_count)
        return name;
    char digits[PK_MAX_DECIMAL];
    return pk_names_find(names, pk_text_between(digits, pk_encode_decimal(digits, pk_md5(text))));
}

static pk_name find_function(struct pk_names *names, struct pk_text symbol)
{
    pk_name name = find_spelling(names, symbol);
    struct pk_text original = pk_name_before_cloning(symbol);
    return name == PK_NONE && original.length < symbol.length ? find_spelling(names, original)
                                                              : name;
}

/* A profile cannot tell apart the functions of one name, so the first of them is taken. */
static void add_function(void *context, const struct pk_source_function *function)
{
    const struct reading *reading = context;
    struct pk_source_map *map = reading->map;
    pk_name name = find_function(reading->names, function->name);
    if (name == PK_NONE || map->functions[name].file || !function->file || !function->line)
        return;
    pk_name file = pk_names_intern_verbatim(&map->files, pk_text_of(function->file));
    map->functions[name] =
        (struct pk_source_place){pk_name_text(&map->files, file).start, function->line};
}

/* The line of the function NAME in FRAMES, or 0 if the instruction is another function's. */
static uint32_t line_in(const pk_source_frames *frames, struct pk_text name)
{
    for (size_t i = frames->count; i-- > 0;)
        if (pk_text_equal(pk_name_before_cloning(frames->items[i].name),
                          pk_name_before_cloning(name)))
            return frames->items[i].line;
    return 0;
}

static void add_probes(struct reading *reading, const struct pk_probes *probes)
{
    struct pk_source_map *map = reading->map;
    pk_name *names = pk_alloc(probes->functions.count, sizeof *names);
    for (size_t i = 0; i < probes->functions.count; i++)
        names[i] = find_function(reading->names, probes->functions.items[i].name);
    pk_source_frames frames = {0};
    for (size_t i = 0; i < probes->probes.count; i++) {
        const struct pk_probe *probe = &probes->probes.items[i];
        pk_probed_function_id function = probes->scopes.items[probe->scope].function;
        struct pk_probe_line entry = {.key = {names[function], probe->id}};
        if (names[function] == PK_NONE || pk_table_find(&map->probes, &entry.key) != PK_NONE)
            continue;
        pk_inline_stack_at(&reading->debug, probe->address, &frames);
        entry.line = line_in(&frames, probes->functions.items[function].name);
        if (entry.line)
            (void)pk_table_add(&map->probes, entry);
    }
    pk_vector_fini(&frames);
    free(names);
}

static struct pk_error *read_probes(struct reading *reading, const struct pk_binary *binary)
{
    struct pk_probes probes = {0};
    struct pk_probe_sections sections = pk_probe_sections_of(binary);
    struct pk_error *error = pk_probes_decode(&probes, &sections);
    if (!error && !probes.probes.count)
        error = pk_fail("%s: has no pseudo probes, and the profile is probe-based; name the binary "
                        "that was profiled",
                        binary->file.path);
    if (!error)
        add_probes(reading, &probes);
    pk_probes_fini(&probes);
    return error;
}

struct pk_error *pk_source_map_read(struct pk_source_map *map, struct pk_binary_paths paths,
                                    struct pk_names *names, bool uses_probes, struct pk_log *log)
{
    map->functions = pk_alloc_zeroed(pk_names_count(names), sizeof *map->functions);
    map->uses_probes = uses_probes;
    struct pk_binary binary;
    PK_TRY(pk_binary_open(&binary, paths.binary, paths.debug_binary));
    struct reading reading = {.map = map, .names = names};
    /* GCC 16's naming keeps the most of a name, and the source name is visited too. */
    struct pk_error *error = pk_debug_info_open(&reading.debug, &binary, PK_GCC_16_NAMING, log);
    if (!error)
        pk_each_source_function(&reading.debug, add_function, &reading);
    if (!error && uses_probes)
        error = read_probes(&reading, &binary);
    error = pk_first_error(error, pk_debug_info_check(&reading.debug));
    pk_debug_info_close(&reading.debug);
    pk_binary_close(&binary);
    return error;
}
