#include "generate/draft.h"

#include "base/sort.h"
#include "sampleprof/model/builder.h"

struct pk_listed_mark {
    struct pk_mark mark;
    uint32_t older; /* of the same record, plus one */
};

struct pk_record *pk_draft_record(struct pk_draft *draft, pk_context node)
{
    while (draft->records.count <= node)
        *pk_vector_add(&draft->records) = (struct pk_record){0};
    draft->records.items[node].exists = true;
    return &draft->records.items[node];
}

void pk_draft_mark(struct pk_draft *draft, pk_context node, struct pk_mark mark)
{
    struct pk_record *record = pk_draft_record(draft, node);
    if (record->newest_mark && mark.kind == PK_AT_LEAST) {
        struct pk_mark *newest = &draft->marks.items[record->newest_mark - 1].mark;
        if (newest->kind == PK_AT_LEAST && newest->loc == mark.loc) {
            newest->count = PK_MAX(newest->count, mark.count);
            return;
        }
    }
    *pk_vector_add(&draft->marks) = (struct pk_listed_mark){mark, record->newest_mark};
    record->newest_mark = (uint32_t)draft->marks.count;
}

void pk_draft_add(struct pk_draft *draft, pk_context node, pk_loc loc, uint64_t count)
{
    pk_draft_mark(draft, node, (struct pk_mark){.loc = loc, .count = count, .kind = PK_MORE});
    pk_draft_add_total(draft, node, count);
}

void pk_draft_add_total(struct pk_draft *draft, pk_context node, uint64_t count)
{
    struct pk_record *record = pk_draft_record(draft, node);
    record->total = pk_saturating_add(record->total, count);
}

void pk_draft_add_head(struct pk_draft *draft, pk_context node, uint64_t count)
{
    struct pk_record *record = pk_draft_record(draft, node);
    record->head = pk_saturating_add(record->head, count);
}

void pk_draft_add_calls(struct pk_draft *draft, pk_context node, pk_loc loc, pk_name callee,
                        uint64_t count)
{
    pk_draft_mark(draft, node, (struct pk_mark){loc, count, callee, PK_CALLS});
}

struct finisher {
    struct pk_draft *draft;
    const struct pk_places *places;
    struct pk_builder builder;
    PK_VECTOR(struct pk_mark) marks;
};

static int compare_marks(const void *a, const void *b)
{
    return PK_COMPARE(((const struct pk_mark *)a)->loc, ((const struct pk_mark *)b)->loc);
}

static void add_lines(struct finisher *finisher, bool calls_raise_lines)
{
    const struct pk_mark *marks = finisher->marks.items;
    for (size_t i = 0; i < finisher->marks.count;) {
        pk_loc loc = marks[i].loc;
        uint64_t least = 0, more = 0, calls = 0;
        for (; i < finisher->marks.count && marks[i].loc == loc; i++) {
            if (marks[i].kind == PK_AT_LEAST) {
                least = PK_MAX(least, marks[i].count);
            } else if (marks[i].kind == PK_MORE) {
                more = pk_saturating_add(more, marks[i].count);
            } else {
                calls = pk_saturating_add(calls, marks[i].count);
                pk_builder_add_target(&finisher->builder, loc, marks[i].callee, marks[i].count);
            }
        }
        uint64_t count = pk_saturating_add(least, more);
        pk_builder_add_line(&finisher->builder, loc,
                            calls_raise_lines ? PK_MAX(count, calls) : count);
    }
}

static void open_body(struct finisher *finisher, pk_context node, pk_loc site, pk_name name)
{
    const struct pk_draft *draft = finisher->draft;
    const struct pk_record *record = &draft->records.items[node];
    bool is_top = pk_builder_depth(&finisher->builder) == 0;
    pk_builder_open(&finisher->builder, site, name, record->total);
    struct pk_body *body = pk_builder_current(&finisher->builder);
    body->checksum = pk_checksum_of(finisher->places, name);
    body->attributes = record->attributes;
    finisher->builder.store->saturated |= record->total == UINT64_MAX || record->head == UINT64_MAX;

    finisher->marks.count = 0;
    for (uint32_t at = record->newest_mark; at; at = draft->marks.items[at - 1].older)
        *pk_vector_add(&finisher->marks) = draft->marks.items[at - 1].mark;
    pk_sort(finisher->marks.items, finisher->marks.count, sizeof(struct pk_mark), compare_marks);
    add_lines(finisher, is_top && draft->calls_raise_lines);
}

static void finish(struct finisher *finisher)
{
    pk_builder_fini(&finisher->builder);
    pk_vector_fini(&finisher->marks);
    pk_vector_fini(&finisher->draft->records);
    pk_vector_fini(&finisher->draft->marks);
}

/*
 * Every file has its own initialisers under these names, so one record would mix them all. They
 * run once, and llvm-profgen leaves them out too.
 */
static bool is_ambiguous(const struct pk_places *places, pk_name name)
{
    struct pk_text text = pk_name_text(places->names, name);
    return pk_text_starts_with(text, "__cxx_global_var_init") ||
           pk_text_starts_with(text, "__tls_init");
}

/* Ids plus one. */
struct family {
    uint32_t first_inlinee, next_sibling;
};

static const struct pk_body *build_nested(struct finisher *finisher, const struct family *families,
                                          pk_context scope)
{
    const struct pk_frame *frame = pk_context_frame(&finisher->places->scopes, scope);
    open_body(finisher, scope, frame->parent == PK_NONE ? 0 : frame->site, frame->name);
    for (uint32_t at = families[scope].first_inlinee; at; at = families[at - 1].next_sibling)
        build_nested(finisher, families, at - 1);
    return pk_builder_close(&finisher->builder);
}

void pk_draft_finish_nested(struct pk_draft *draft, const struct pk_places *places,
                            struct pk_profile *profile)
{
    struct finisher finisher = {.draft = draft, .places = places, .builder.store = profile->stores};
    struct family *families = pk_alloc_zeroed(draft->records.count, sizeof *families);
    for (pk_context scope = (pk_context)draft->records.count; scope--;) {
        const struct pk_record *record = &draft->records.items[scope];
        const struct pk_frame *frame = pk_context_frame(&places->scopes, scope);
        if (!record->exists)
            continue;
        if (frame->parent != PK_NONE)
            pk_draft_add_total(draft, frame->parent, record->total);
        if (is_ambiguous(places, frame->name))
            continue;
        if (frame->parent == PK_NONE) {
            pk_profile_add(profile, pk_contexts_intern(&profile->contexts, PK_NONE, 0, frame->name),
                           record->head, build_nested(&finisher, families, scope));
        } else {
            families[scope].next_sibling = families[frame->parent].first_inlinee;
            families[frame->parent].first_inlinee = scope + 1;
        }
    }
    free(families);
    finish(&finisher);
}

void pk_draft_finish_contexts(struct pk_draft *draft, const struct pk_places *places,
                              bool infer_calls, struct pk_profile *profile)
{
    struct finisher finisher = {.draft = draft, .places = places, .builder.store = profile->stores};
    for (pk_context context = (pk_context)draft->records.count; context--;) {
        const struct pk_record *record = &draft->records.items[context];
        const struct pk_frame *frame = pk_context_frame(&profile->contexts, context);
        if (!record->exists || is_ambiguous(places, frame->name))
            continue;
        open_body(&finisher, context, 0, frame->name);
        const struct pk_body *body = pk_builder_close(&finisher.builder);
        pk_profile_add(profile, context, record->head, body);
        if (infer_calls && !record->head && frame->parent != PK_NONE) {
            uint64_t calls = body->line_count ? pk_body_entry_estimate(body) : 1;
            pk_draft_add(draft, frame->parent, frame->site, calls);
            pk_draft_add_calls(draft, frame->parent, frame->site, frame->name, calls);
        }
    }
    finish(&finisher);
}
