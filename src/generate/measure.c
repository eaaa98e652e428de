#include "generate/measure.h"

#include "address/counts.h"
#include "object/discriminators.h"

bool *pk_functions_on_stacks(const struct pk_program *program, const struct pk_stack_counts *counts)
{
    bool *is_sampled = pk_alloc_zeroed(pk_names_count(&program->functions), sizeof *is_sampled);
    for (pk_insn insn = 0; insn < counts->ends_trace.count; insn++)
        if (counts->ends_trace.items[insn])
            is_sampled[pk_insn_fragment(program, insn)->function] = true;
    for (pk_stack stack = 0; program->uses_probes && stack < counts->stacks.count; stack++)
        is_sampled[pk_insn_fragment(program, pk_stack_top(&counts->stacks, stack).call)->function] =
            true;
    return is_sampled;
}

bool *pk_functions_in_profile(struct pk_program *program, struct pk_profile *profile)
{
    pk_names_compute_md5(&profile->names, profile->threads);
    pk_names_compute_md5(&program->functions, profile->threads);
    struct pk_counts named = {0};
    for (pk_context i = 0; i < profile->contexts.frames.count; i++)
        pk_counts_add(&named,
                      pk_name_md5(&profile->names, pk_context_frame(&profile->contexts, i)->name),
                      0, 0, 1);
    bool *is_sampled = pk_alloc(pk_names_count(&program->functions), sizeof *is_sampled);
    for (pk_name name = 0; name < pk_names_count(&program->functions); name++)
        is_sampled[name] = pk_counts_find(&named, pk_name_md5(&program->functions, name), 0, 0);
    pk_counts_fini(&named);
    return is_sampled;
}

/* Caches the MD5 of a name by the address of its text, so that each is hashed once. */
struct hashed_name {
    struct {
        uint64_t start, is_inlined;
    } key;
    uint64_t md5;
};

struct measurer {
    struct pk_code_sizes *sizes;
    struct pk_program *program;
    PK_TABLE(struct hashed_name) hashes;
    pk_source_frames source_frames, next_frames;
    pk_size_frames frames;
};

static void add_frame(struct measurer *measurer, struct pk_text name, bool is_inlined, pk_loc site)
{
    struct hashed_name hashed = {.key = {(uintptr_t)name.start, is_inlined}};
    uint32_t id = pk_table_find(&measurer->hashes, &hashed.key);
    if (id == PK_NONE) {
        enum pk_naming naming = measurer->program->naming;
        hashed.md5 = pk_md5(is_inlined ? pk_canonical_inlinee_name(name, naming)
                                       : pk_canonical_name(name, naming));
        id = pk_table_add(&measurer->hashes, hashed);
    }
    *pk_vector_add(&measurer->frames) =
        (struct pk_size_frame){pk_vector_at(&measurer->hashes, id)->md5, site};
}

static pk_loc site_of(const struct pk_program *program, const struct pk_source_frame *caller)
{
    return program->uses_probes ? pk_loc_of(pk_probe_in_discriminator(caller->discriminator), 0)
                                : pk_loc_of(pk_frame_line_offset(caller), caller->discriminator);
}

static bool is_same_context(const struct pk_program *program, const pk_source_frames *a,
                            const pk_source_frames *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->items[i].name.start != b->items[i].name.start ||
            (i + 1 < a->count && site_of(program, &a->items[i]) != site_of(program, &b->items[i])))
            return false;
    return true;
}

/* Adds SIZE bytes of code to the context in the measurer's source_frames. */
static void measure_run(struct measurer *measurer, uint32_t size)
{
    const struct pk_source_frame *frames = measurer->source_frames.items;
    size_t depth = measurer->source_frames.count;
    measurer->frames.count = 0;
    for (size_t i = depth; i--;)
        add_frame(measurer, frames[i].name, i > 0,
                  i + 1 < depth ? site_of(measurer->program, &frames[i]) : 0);
    if (depth)
        pk_code_sizes_add(measurer->sizes, &measurer->frames, size);
}

/* An inlinee that was optimised away has no instruction, but its probes are still there. */
static void measure_probe_scope(struct measurer *measurer, pk_probe_scope_id id)
{
    const struct pk_probes *probes = &measurer->program->probes;
    measurer->frames.count = 0;
    for (pk_loc site = 0; id != PK_NONE; id = probes->scopes.items[id].parent) {
        const struct pk_probe_scope *scope = &probes->scopes.items[id];
        add_frame(measurer, probes->functions.items[scope->function].name, scope->parent != PK_NONE,
                  site);
        site = pk_loc_of(scope->site, 0);
    }
    pk_code_sizes_add(measurer->sizes, &measurer->frames, 0);
}

/* A scope counts if its outermost function is sampled, wherever the code of its probes has gone. */
static void measure_probe_scopes(struct measurer *measurer, const bool *is_sampled)
{
    struct pk_program *program = measurer->program;
    const struct pk_probes *probes = &program->probes;
    bool *is_due = pk_alloc(probes->scopes.count, sizeof *is_due);
    for (pk_probe_scope_id id = 0; id < probes->scopes.count; id++) {
        const struct pk_probe_scope *scope = &probes->scopes.items[id];
        if (scope->parent != PK_NONE) {
            is_due[id] = is_due[scope->parent];
            continue;
        }
        pk_name name = pk_names_find(
            &program->functions,
            pk_canonical_name(probes->functions.items[scope->function].name, program->naming));
        is_due[id] = name != PK_NONE && is_sampled[name];
    }
    for (size_t i = 0; i < probes->probes.count; i++) {
        pk_probe_scope_id id = probes->probes.items[i].scope;
        if (is_due[id])
            measure_probe_scope(measurer, id);
        is_due[id] = false;
    }
    free(is_due);
}

static void measure_fragment(struct measurer *measurer, pk_fragment_id id)
{
    struct pk_program *program = measurer->program;
    pk_fragment_decode(program, id);
    const struct pk_fragment *fragment = &program->fragments.items[id];
    uint32_t size = 0;
    measurer->source_frames.count = 0;
    for (pk_insn insn = fragment->first; insn < fragment->first + fragment->insn_count; insn++) {
        struct pk_instruction instruction = program->instructions.items[insn];
        pk_inline_stack_at(&program->debug, instruction.address, &measurer->next_frames);
        if (!is_same_context(program, &measurer->source_frames, &measurer->next_frames)) {
            measure_run(measurer, size);
            pk_source_frames spent = measurer->source_frames;
            measurer->source_frames = measurer->next_frames;
            measurer->next_frames = spent;
            size = 0;
        }
        size += instruction.size;
    }
    measure_run(measurer, size);
}

void pk_measure_code(struct pk_code_sizes *sizes, struct pk_program *program,
                     const bool *is_sampled)
{
    struct measurer measurer = {.sizes = sizes, .program = program};
    const struct pk_fragment *fragments = program->fragments.items;
    for (pk_fragment_id i = 0; i < program->fragments.count; i++)
        if (is_sampled[fragments[i].function])
            measure_fragment(&measurer, i);
    measure_probe_scopes(&measurer, is_sampled);
    pk_table_fini(&measurer.hashes);
    pk_vector_fini(&measurer.source_frames);
    pk_vector_fini(&measurer.next_frames);
    pk_vector_fini(&measurer.frames);
}
