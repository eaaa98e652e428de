#include "generate/places.h"

#include "object/discriminators.h"

static const struct pk_place unknown = {.scope = PK_NONE, .copies = 1};

void pk_places_fini(struct pk_places *places)
{
    pk_contexts_fini(&places->scopes);
    pk_vector_fini(&places->checksums);
    pk_vector_fini(&places->of_steps);
    free(places->of_probe_scopes);
    free(places->is_sampled);
    pk_vector_fini(&places->frames);
    pk_vector_fini(&places->last_frames);
    pk_vector_fini(&places->last_scopes);
}

static pk_loc loc_of_frame(const struct pk_places *places, const struct pk_source_frame *frame)
{
    return pk_loc_of(pk_frame_line_offset(frame),
                     places->whole_discriminators ? frame->discriminator
                                                  : pk_base_discriminator(frame->discriminator));
}

/* How many scopes of the current frames are known from the last: neighbours share most. */
static size_t shared_depth(const struct pk_places *places)
{
    const struct pk_source_frame *now = places->frames.items, *before = places->last_frames.items;
    size_t depth = 0, limit = PK_MIN(places->frames.count, places->last_frames.count);
    while (depth < limit && now[depth].name.start == before[depth].name.start &&
           (!depth ||
            loc_of_frame(places, &now[depth - 1]) == loc_of_frame(places, &before[depth - 1])))
        depth++;
    return depth;
}

static struct pk_place line_of(struct pk_places *places, pk_step step)
{
    struct pk_program *program = places->program;
    pk_source_frames spare = places->last_frames;
    places->last_frames = places->frames;
    places->frames = spare;
    pk_inline_stack_at(&program->debug, program->instructions.items[step].address, &places->frames);
    if (!places->frames.count)
        return unknown;
    const struct pk_source_frame *frames = places->frames.items;
    places->last_scopes.count = shared_depth(places);
    for (size_t i = places->last_scopes.count; i < places->frames.count; i++) {
        pk_name name = pk_names_intern(places->names, pk_canonical_name(frames[i].name));
        pk_context scope = i ? pk_contexts_intern(&places->scopes, places->last_scopes.items[i - 1],
                                                  loc_of_frame(places, &frames[i - 1]), name)
                             : pk_contexts_intern(&places->scopes, PK_NONE, 0, name);
        *pk_vector_add(&places->last_scopes) = scope;
    }
    const struct pk_source_frame *leaf = pk_vector_last(&places->frames);
    return (struct pk_place){
        loc_of_frame(places, leaf), *pk_vector_last(&places->last_scopes),
        places->whole_discriminators ? 1 : pk_duplication_factor(leaf->discriminator)};
}

static struct pk_place call_probe_of(struct pk_places *places, pk_step step)
{
    const struct pk_probe *probes = places->program->probes.probes.items;
    struct pk_probe_run run = pk_probes_between(places->program, step, step);
    for (size_t i = run.first; i < run.end; i++) {
        if (probes[i].kind == PK_BLOCK_PROBE)
            continue;
        struct pk_place place = pk_place_of_probe(places, &probes[i]);
        place.loc = pk_loc_of(probes[i].id, 0);
        return place;
    }
    return unknown;
}

struct pk_place pk_place_of_step(struct pk_places *places, pk_step step)
{
    if (step == PK_NONE)
        return unknown;
    while (places->of_steps.count <= step)
        *pk_vector_add(&places->of_steps) = (struct pk_place){0};
    struct pk_place *place = &places->of_steps.items[step];
    if (!place->copies)
        *place = places->program->uses_probes ? call_probe_of(places, step) : line_of(places, step);
    return *place;
}

static uint32_t outermost_function(const struct pk_probes *probes, uint32_t scope)
{
    while (probes->scopes.items[scope].parent != PK_NONE)
        scope = probes->scopes.items[scope].parent;
    return probes->scopes.items[scope].function;
}

/*
 * The optimiser may drop the inline stack of a probe, which then passes for part of its function's
 * own code. As in llvm-profgen, such strays alone do not earn a function a record.
 */
static void find_sampled_functions(struct pk_places *places)
{
    const struct pk_program *program = places->program;
    const struct pk_probes *probes = &program->probes;
    places->is_sampled = pk_alloc_zeroed(probes->functions.count, sizeof(bool));
    for (size_t i = 0; i < program->parts.count; i++) {
        const struct pk_part *part = &program->parts.items[i];
        if (!part->step_count)
            continue;
        uint32_t own = pk_probed_function_find(
            probes, pk_md5(pk_name_text(&program->functions, part->function)));
        if (own != PK_NONE) {
            places->is_sampled[own] = true;
            continue;
        }
        /* A clone under another name. */
        struct pk_probe_run run =
            pk_probes_between(program, part->first, part->first + part->step_count - 1);
        for (size_t probe = run.first; probe < run.end; probe++)
            places->is_sampled[outermost_function(probes, probes->probes.items[probe].scope)] =
                true;
    }
}

static pk_context scope_of_probes(struct pk_places *places, uint32_t index)
{
    const struct pk_probes *probes = &places->program->probes;
    if (places->of_probe_scopes[index] != PK_NONE ||
        !places->is_sampled[outermost_function(probes, index)])
        return places->of_probe_scopes[index];
    const struct pk_probe_scope *scope = &probes->scopes.items[index];
    const struct pk_probed_function *function = &probes->functions.items[scope->function];
    pk_name name = pk_names_intern(places->names, function->name);
    while (places->checksums.count <= name)
        *pk_vector_add(&places->checksums) = 0;
    places->checksums.items[name] = function->checksum;
    pk_loc site =
        scope->parent != PK_NONE && !scope->site ? PK_LOST_SITE : pk_loc_of(scope->site, 0);
    pk_context parent = scope->site ? scope_of_probes(places, scope->parent) : PK_NONE;
    return places->of_probe_scopes[index] = pk_contexts_intern(&places->scopes, parent, site, name);
}

struct pk_place pk_place_of_probe(struct pk_places *places, const struct pk_probe *probe)
{
    if (!places->of_probe_scopes) {
        size_t count = places->program->probes.scopes.count;
        places->of_probe_scopes = pk_alloc(count, sizeof(pk_context));
        memset(places->of_probe_scopes, 0xff, count * sizeof(pk_context));
        find_sampled_functions(places);
    }
    return (struct pk_place){pk_loc_of(probe->id, probe->discriminator),
                             scope_of_probes(places, probe->scope), 1};
}

pk_name pk_function_of_step(struct pk_places *places, pk_step step)
{
    const struct pk_program *program = places->program;
    struct pk_text name = pk_name_text(&program->functions, pk_step_part(program, step)->function);
    return pk_names_intern(places->names, pk_canonical_name(name));
}
