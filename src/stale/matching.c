#include "stale/matching.h"

#include "base/md5.h"
#include "base/parallel.h"
#include "base/sort.h"

/*
 * A record named after a clone or a part is of a function that the build has, but the compiler will
 * not find it. So it counts as renamed. GCC takes such suffixes off a profile's names itself.
 */
static struct pk_name_match match_name(const struct pk_matching *matching, pk_name name)
{
    const struct pk_names *names = &matching->profile->names;
    const struct pk_build *build = matching->build;
    struct pk_name_match match = {PK_NONE,
                                  .function = pk_build_find(build, pk_name_md5(names, name))};
    struct pk_text text = pk_name_text(names, name),
                   canonical = pk_canonical_name(text, build->naming);
    if (match.function == PK_NONE && canonical.length != text.length) {
        match.function = pk_build_find(build, pk_md5(canonical));
        match.renamed = match.function != PK_NONE && build->naming == PK_LLVM_NAMING;
    }
    return match;
}

static void match_function(void *context, size_t flat, unsigned worker PK_UNUSED)
{
    const struct pk_matching *matching = context;
    pk_matching_match_function(matching, &matching->flat_functions.items[flat]);
}

void pk_matching_compute(struct pk_matching *matching, struct pk_profile *profile,
                         const struct pk_build *build)
{
    *matching = (struct pk_matching){.profile = profile, .build = build};
    pk_names_compute_md5(&profile->names, profile->threads);
    matching->name_matches =
        pk_alloc(pk_names_count(&profile->names), sizeof *matching->name_matches);
    for (pk_name name = 0; name < pk_names_count(&profile->names); name++)
        matching->name_matches[name] = match_name(matching, name);

    pk_matching_flatten(matching);
    /* Not a rename: generate/generate.c lists whole names as call targets on purpose. */
    for (pk_name name = 0; name < pk_names_count(&profile->names); name++)
        matching->name_matches[name].renamed &= matching->name_matches[name].flat != PK_NONE;
    pk_matching_find_renames(matching);
    pk_parallel_each(profile->threads, matching->flat_functions.count, match_function, matching);
}

void pk_matching_fini(struct pk_matching *matching)
{
    for (size_t i = 0; i < matching->flat_functions.count; i++) {
        struct pk_flat_function *flat = &matching->flat_functions.items[i];
        pk_vector_fini(&flat->callees);
        pk_vector_fini(&flat->lines);
        pk_vector_fini(&flat->sites);
    }
    pk_vector_fini(&matching->flat_functions);
    free(matching->name_matches);
    free(matching->context_checksums);
}

struct pk_flat_function *pk_flat_function_of(const struct pk_matching *matching, pk_name name,
                                             uint64_t checksum)
{
    for (pk_flat_id id = matching->name_matches[name].flat; id != PK_NONE;) {
        struct pk_flat_function *flat = &matching->flat_functions.items[id];
        if (checksum == 0 || flat->checksum == 0 || flat->checksum == checksum)
            return flat;
        id = flat->next;
    }
    return NULL;
}

struct pk_flat_function *pk_caller_of(const struct pk_matching *matching,
                                      const struct pk_frame *frame)
{
    pk_name caller = pk_context_frame(&matching->profile->contexts, frame->parent)->name;
    return pk_flat_function_of(matching, caller, matching->context_checksums[frame->parent]);
}

PK_ORDER(compare_lines, struct pk_flat_line, PK_RISING(from));

struct pk_flat_line *pk_flat_line(const struct pk_flat_function *flat, uint32_t line)
{
    struct pk_flat_line key = {.from = line}, *lines = flat->lines.items;
    size_t index = pk_count_below(&key, lines, flat->lines.count, sizeof key, compare_lines);
    return index < flat->lines.count && lines[index].from == line ? &lines[index] : NULL;
}

PK_ORDER(compare_sites, struct pk_site, PK_RISING(from));

const struct pk_site *pk_flat_site(const struct pk_matching *matching,
                                   const struct pk_flat_function *flat, pk_loc loc)
{
    struct pk_site key = {.from = pk_build_site(matching->build, loc)};
    const struct pk_site *sites = flat->sites.items;
    size_t index = pk_count_below(&key, sites, flat->sites.count, sizeof key, compare_sites);
    return index < flat->sites.count && sites[index].from == key.from ? &sites[index] : NULL;
}

pk_loc pk_flat_move(const struct pk_matching *matching, const struct pk_flat_function *flat,
                    pk_loc loc)
{
    const struct pk_site *site = pk_flat_site(matching, flat, loc);
    if (site) /* The bits that matching ignores go along. */
        return site->to == PK_DROPPED_LOC ? PK_DROPPED_LOC : site->to | (loc ^ site->from);
    const struct pk_flat_line *line = pk_flat_line(flat, pk_loc_offset(loc));
    if (!line)
        return loc;
    return line->to == PK_DROPPED_LINE ? PK_DROPPED_LOC
                                       : pk_loc_of(line->to, pk_loc_discriminator(loc));
}

size_t pk_flat_own_lines(const struct pk_flat_function *flat)
{
    enum { STRAY_DISTANCE = 1024 };
    size_t count = flat->lines.count;
    const struct pk_flat_line *lines = flat->lines.items;
    uint32_t before_last = count > 1 ? lines[count - 2].from : 0;
    return count - (count && lines[count - 1].from - before_last > STRAY_DISTANCE);
}

int32_t pk_flat_growth(const struct pk_flat_function *flat,
                       const struct pk_built_function *function)
{
    size_t count = pk_flat_own_lines(flat);
    if (count == 0 || function->lines.count == 0)
        return 0;
    return (int32_t)*pk_vector_last(&function->lines) - (int32_t)flat->lines.items[count - 1].from;
}
