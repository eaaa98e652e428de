#include "generate/symbolizer.h"

#include "object/discriminators.h"

static const struct pk_source_location unknown = {.scope = PK_NONE, .duplication_factor = 1};

void pk_symbolizer_fini(struct pk_symbolizer *symbolizer)
{
    pk_table_fini(&symbolizer->scopes);
    pk_vector_fini(&symbolizer->checksums);
    pk_vector_fini(&symbolizer->of_insns);
    free(symbolizer->of_probe_scopes);
    free(symbolizer->is_sampled);
    pk_vector_fini(&symbolizer->frames);
    pk_vector_fini(&symbolizer->last_frames);
    pk_vector_fini(&symbolizer->last_scopes);
}

static pk_scope intern_scope(struct pk_symbolizer *symbolizer, pk_scope parent, pk_loc site,
                             pk_name name)
{
    struct pk_scope_node node = {{site, parent, name}};
    pk_scope scope = pk_table_find(&symbolizer->scopes, &node.key);
    return scope != PK_NONE ? scope : pk_table_add(&symbolizer->scopes, node);
}

static pk_loc loc_of_frame(const struct pk_symbolizer *symbolizer,
                           const struct pk_source_frame *frame)
{
    return pk_loc_of(pk_frame_line_offset(frame),
                     symbolizer->whole_discriminators
                         ? frame->discriminator
                         : pk_base_discriminator(frame->discriminator));
}

/* How many outer scopes the current instruction shares with the one symbolized before it. */
static size_t shared_depth(const struct pk_symbolizer *symbolizer)
{
    const struct pk_source_frame *now = symbolizer->frames.items,
                                 *before = symbolizer->last_frames.items;
    size_t depth = 0, limit = PK_MIN(symbolizer->frames.count, symbolizer->last_frames.count);
    while (depth < limit && now[depth].name.start == before[depth].name.start &&
           (!depth || loc_of_frame(symbolizer, &now[depth - 1]) ==
                          loc_of_frame(symbolizer, &before[depth - 1])))
        depth++;
    return depth;
}

static struct pk_source_location line_of(struct pk_symbolizer *symbolizer, pk_insn insn)
{
    struct pk_program *program = symbolizer->program;
    pk_source_frames spare = symbolizer->last_frames;
    symbolizer->last_frames = symbolizer->frames;
    symbolizer->frames = spare;
    pk_inline_stack_at(&program->debug, program->instructions.items[insn].address,
                       &symbolizer->frames);
    if (!symbolizer->frames.count)
        return unknown;
    const struct pk_source_frame *frames = symbolizer->frames.items;
    symbolizer->last_scopes.count = shared_depth(symbolizer);
    for (size_t i = symbolizer->last_scopes.count; i < symbolizer->frames.count; i++) {
        pk_name name = pk_names_intern(symbolizer->names, pk_canonical_name(frames[i].name));
        pk_scope scope = i ? intern_scope(symbolizer, symbolizer->last_scopes.items[i - 1],
                                          loc_of_frame(symbolizer, &frames[i - 1]), name)
                           : intern_scope(symbolizer, PK_NONE, 0, name);
        *pk_vector_add(&symbolizer->last_scopes) = scope;
    }
    const struct pk_source_frame *leaf = pk_vector_last(&symbolizer->frames);
    return (struct pk_source_location){
        loc_of_frame(symbolizer, leaf), *pk_vector_last(&symbolizer->last_scopes),
        symbolizer->whole_discriminators ? 1 : pk_duplication_factor(leaf->discriminator)};
}

static struct pk_source_location call_probe_of(struct pk_symbolizer *symbolizer, pk_insn insn)
{
    const struct pk_probe *probes = symbolizer->program->probes.probes.items;
    struct pk_probe_span span = pk_probes_between(symbolizer->program, insn, insn);
    for (size_t i = span.first; i < span.end; i++) {
        if (probes[i].kind == PK_BLOCK_PROBE)
            continue;
        struct pk_source_location location = pk_symbolize_probe(symbolizer, &probes[i]);
        location.loc = pk_loc_of(probes[i].id, 0);
        return location;
    }
    return unknown;
}

struct pk_source_location pk_symbolize_insn(struct pk_symbolizer *symbolizer, pk_insn insn)
{
    if (insn == PK_NONE)
        return unknown;
    while (symbolizer->of_insns.count <= insn)
        *pk_vector_add(&symbolizer->of_insns) = (struct pk_source_location){0};
    struct pk_source_location *location = &symbolizer->of_insns.items[insn];
    if (!location->duplication_factor)
        *location = symbolizer->program->uses_probes ? call_probe_of(symbolizer, insn)
                                                     : line_of(symbolizer, insn);
    return *location;
}

static pk_probed_function_id outermost_function(const struct pk_probes *probes,
                                                pk_probe_scope_id scope)
{
    while (probes->scopes.items[scope].parent != PK_NONE)
        scope = probes->scopes.items[scope].parent;
    return probes->scopes.items[scope].function;
}

/*
 * The optimiser may lose the inline stack of a probe. The probe then seems to be in the out-of-line
 * copy of its function, which may never have run. So, as in llvm-profgen, probes count only for
 * functions whose own code has been sampled.
 */
static void find_sampled_functions(struct pk_symbolizer *symbolizer)
{
    const struct pk_program *program = symbolizer->program;
    const struct pk_probes *probes = &program->probes;
    symbolizer->is_sampled = pk_alloc_zeroed(probes->functions.count, sizeof(bool));
    for (size_t i = 0; i < program->fragments.count; i++) {
        const struct pk_fragment *fragment = &program->fragments.items[i];
        if (!fragment->insn_count)
            continue;
        pk_probed_function_id own = pk_probed_function_find(
            probes, pk_md5(pk_name_text(&program->functions, fragment->function)));
        if (own != PK_NONE) {
            symbolizer->is_sampled[own] = true;
            continue;
        }
        /* The fragment is a clone, whose probes are those of a function of another name. */
        struct pk_probe_span span =
            pk_probes_between(program, fragment->first, fragment->first + fragment->insn_count - 1);
        for (size_t probe = span.first; probe < span.end; probe++)
            symbolizer->is_sampled[outermost_function(probes, probes->probes.items[probe].scope)] =
                true;
    }
}

static pk_scope scope_of_probes(struct pk_symbolizer *symbolizer, pk_probe_scope_id index)
{
    const struct pk_probes *probes = &symbolizer->program->probes;
    if (symbolizer->of_probe_scopes[index] != PK_NONE ||
        !symbolizer->is_sampled[outermost_function(probes, index)])
        return symbolizer->of_probe_scopes[index];
    const struct pk_probe_scope *scope = &probes->scopes.items[index];
    const struct pk_probed_function *function = &probes->functions.items[scope->function];
    pk_name name = pk_names_intern(symbolizer->names, function->name);
    while (symbolizer->checksums.count <= name)
        *pk_vector_add(&symbolizer->checksums) = 0;
    symbolizer->checksums.items[name] = function->checksum;
    pk_loc site =
        scope->parent != PK_NONE && !scope->site ? PK_LOST_SITE : pk_loc_of(scope->site, 0);
    pk_scope parent = scope->site ? scope_of_probes(symbolizer, scope->parent) : PK_NONE;
    return symbolizer->of_probe_scopes[index] = intern_scope(symbolizer, parent, site, name);
}

struct pk_source_location pk_symbolize_probe(struct pk_symbolizer *symbolizer,
                                             const struct pk_probe *probe)
{
    if (!symbolizer->of_probe_scopes) {
        size_t count = symbolizer->program->probes.scopes.count;
        symbolizer->of_probe_scopes = pk_alloc(count, sizeof(pk_scope));
        memset(symbolizer->of_probe_scopes, 0xff, count * sizeof(pk_scope));
        find_sampled_functions(symbolizer);
    }
    return (struct pk_source_location){pk_loc_of(probe->id, probe->discriminator),
                                       scope_of_probes(symbolizer, probe->scope), 1};
}

pk_name pk_symbolize_function(struct pk_symbolizer *symbolizer, pk_insn insn)
{
    const struct pk_program *program = symbolizer->program;
    struct pk_text name =
        pk_name_text(&program->functions, pk_insn_fragment(program, insn)->function);
    return pk_names_intern(symbolizer->names, pk_canonical_name(name));
}

pk_scope pk_function_scope(struct pk_symbolizer *symbolizer, pk_insn insn)
{
    return intern_scope(symbolizer, PK_NONE, 0, pk_symbolize_function(symbolizer, insn));
}
