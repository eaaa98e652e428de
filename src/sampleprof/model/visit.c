#include "sampleprof/model/visit.h"

#include "base/parallel.h"
#include "sampleprof/model/encode.h"

/* The trees of a piece, or its text, take a few hundred kilobytes. */
enum { PIECE_BYTES = 48 << 10, REPORT_PIECE_BYTES = 12 << 10, KEY_BYTES = 96 };

static pk_pieces cut_into_pieces(const struct pk_function *functions, size_t count,
                                 size_t piece_bytes)
{
    pk_pieces pieces = {0};
    *pk_vector_add(&pieces) = 0;
    for (size_t i = 0, size = 0; i < count; i++) {
        size += KEY_BYTES + functions[i].packed_size;
        if (size >= piece_bytes || i + 1 == count) {
            *pk_vector_add(&pieces) = i + 1;
            size = 0;
        }
    }
    return pieces;
}

pk_pieces pk_pieces_of(const struct pk_profile *profile)
{
    return cut_into_pieces(profile->functions.items, profile->functions.count, PIECE_BYTES);
}

pk_pieces pk_report_pieces_of(const struct pk_function *functions, size_t count)
{
    return cut_into_pieces(functions, count, REPORT_PIECE_BYTES);
}

struct pass {
    const struct pk_profile *profile;
    pk_visit_fn *call;
    void *context;
    pk_pieces pieces;
    struct pk_visit *visits; /* by worker */
};

static void visit_piece(void *context, size_t piece, unsigned worker)
{
    const struct pass *pass = context;
    struct pk_visit *visit = &pass->visits[worker];
    visit->worker = worker;
    for (size_t i = pass->pieces.items[piece]; i < pass->pieces.items[piece + 1]; i++) {
        visit->function = &pass->profile->functions.items[i];
        visit->index = i;
        visit->body = NULL;
        visit->is_edited = false;
        pass->call(pass->context, visit);
    }
}

bool pk_profile_visit(const struct pk_profile *profile, pk_visit_fn *visit, void *context)
{
    struct pass pass = {profile, visit, context, pk_pieces_of(profile),
                        pk_alloc_zeroed(profile->threads, sizeof *pass.visits)};
    pk_parallel_each(profile->threads, pass.pieces.count - 1, visit_piece, &pass);
    bool saturated = false;
    for (unsigned i = 0; i < profile->threads; i++) {
        saturated |= pass.visits[i].unpacker.store.saturated;
        pk_unpacker_fini(&pass.visits[i].unpacker);
    }
    free(pass.visits);
    pk_vector_fini(&pass.pieces);
    return saturated;
}

/* Unpacking is quicker than most visitors, so few threads can keep one busy. */
enum { ORDERED_SLOTS = 4 };

struct ordered_pass {
    const struct pk_profile *profile;
    pk_tree_fn *call;
    void *context;
    pk_pieces pieces;
    struct {
        PK_VECTOR(struct pk_body) bodies;
        struct pk_unpacker unpacker;
    } slots[ORDERED_SLOTS];
};

static void unpack_piece(void *context, size_t piece, unsigned slot, unsigned worker PK_UNUSED)
{
    struct ordered_pass *pass = context;
    pass->slots[slot].bodies.count = 0;
    pk_arena_clear(&pass->slots[slot].unpacker.store.arena);
    for (size_t i = pass->pieces.items[piece]; i < pass->pieces.items[piece + 1]; i++)
        *pk_vector_add(&pass->slots[slot].bodies) =
            pk_unpack_another(&pass->slots[slot].unpacker, &pass->profile->functions.items[i]);
}

static void visit_unpacked_piece(void *context, size_t piece, unsigned slot)
{
    const struct ordered_pass *pass = context;
    const struct pk_function *first = &pass->profile->functions.items[pass->pieces.items[piece]];
    for (size_t i = 0; i < pass->slots[slot].bodies.count; i++)
        pass->call(pass->context, first + i, &pass->slots[slot].bodies.items[i]);
}

void pk_profile_visit_in_order(const struct pk_profile *profile, pk_tree_fn *visit, void *context)
{
    struct ordered_pass pass = {profile, visit, context, .pieces = pk_pieces_of(profile)};
    struct pk_pipeline stages = {
        .produce = unpack_piece, .consume = visit_unpacked_piece, .slots = ORDERED_SLOTS};
    pk_parallel_in_order(profile->threads, pass.pieces.count - 1, &stages, &pass);
    for (size_t slot = 0; slot < ORDERED_SLOTS; slot++) {
        pk_vector_fini(&pass.slots[slot].bodies);
        pk_unpacker_fini(&pass.slots[slot].unpacker);
    }
    pk_vector_fini(&pass.pieces);
}

struct walk {
    enum pk_reach reach;
    pk_body_fn *visit;
    void *context;
};

static void walk_tree(void *context, const struct pk_function *function PK_UNUSED,
                      struct pk_body *body)
{
    const struct walk *walk = context;
    pk_body_walk(body, walk->reach, walk->visit, walk->context);
}

void pk_profile_walk(const struct pk_profile *profile, enum pk_reach reach, pk_body_fn *visit,
                     void *context)
{
    pk_profile_visit_in_order(profile, walk_tree, &(struct walk){reach, visit, context});
}

/* One thread's part of a new pack. */
struct packer {
    struct pk_buffer bytes;
    struct pk_arena arena;
    bool keeps_old_bodies;
    struct pk_body_encoder encoder;
};

struct editing {
    const struct pk_edit *edits;
    size_t count;
    bool repacks_all;
    struct pk_pack *pack;
    struct packer *packers; /* by worker */
};

static void edit_function(void *context, struct pk_visit *visit)
{
    const struct editing *editing = context;
    for (size_t i = 0; i < editing->count; i++)
        editing->edits[i].apply(editing->edits[i].context, visit);

    struct packer *packer = &editing->packers[visit->worker];
    struct pk_function *function = visit->function;
    packer->bytes.size = 0;
    if (visit->is_edited) {
        function->total = visit->body->total;
        function->checksum = visit->body->checksum;
        function->attributes = visit->body->attributes;
        function->precedence = visit->body->precedence;
        pk_encode_body(&packer->encoder, &packer->bytes, visit->body);
    } else if (editing->repacks_all) {
        pk_encode_function(&packer->encoder, &packer->bytes, function);
    } else {
        packer->keeps_old_bodies |= function->packed != NULL;
        return;
    }
    pk_function_drop_bodies(function);
    function->packed = pk_packed_copy(editing->pack, &packer->arena, &packer->bytes);
    function->packed_size = packer->bytes.size;
}

static void run_edits(struct pk_profile *profile, struct editing editing)
{
    struct pk_pack *pack = NULL;
    editing.pack = pk_pack_new(&pack, PK_FULL_TAIL);
    pk_pack_start_findings(pack, pk_names_count(&profile->names), profile->threads);
    editing.packers = pk_alloc_zeroed(profile->threads, sizeof *editing.packers);
    for (unsigned i = 0; i < profile->threads; i++)
        editing.packers[i].encoder.packing =
            (struct pk_packing){PK_FULL_TAIL, .found = pk_findings_for(pack, i)};
    profile->saturated |= pk_profile_visit(profile, edit_function, &editing);

    bool keeps_old_bodies = false;
    pack->has_no_rivals = true;
    for (struct packer *packer = editing.packers; packer < editing.packers + profile->threads;
         packer++) {
        keeps_old_bodies |= packer->keeps_old_bodies;
        pack->has_no_rivals &= !packer->encoder.has_written_rivals;
        profile->saturated |= packer->encoder.unpacker.store.saturated;
        pk_pack_add_findings(pack, &packer->encoder.packing.found);
        pk_arena_adopt(&pack->arena, &packer->arena);
        pk_buffer_fini(&packer->bytes);
        pk_body_encoder_fini(&packer->encoder);
    }
    free(editing.packers);
    if (!keeps_old_bodies)
        pk_packs_free(&profile->packs);
    if (pack->arena.size)
        pk_profile_take_pack(profile, &pack);
    pk_packs_free(&pack);
}

void pk_profile_edit(struct pk_profile *profile, const struct pk_edit *edits, size_t count)
{
    if (count)
        run_edits(profile, (struct editing){.edits = edits, .count = count});
}

void pk_profile_repack(struct pk_profile *profile)
{
    /* The quick sum needs names in order. But only the edits may join a hash to its spelling. */
    size_t hash_count = profile->names.hash_count;
    if (hash_count == 0 || hash_count == pk_names_count(&profile->names))
        pk_profile_sort_names(profile);
    run_edits(profile, (struct editing){.repacks_all = true});
}

static void recount_totals(void *context PK_UNUSED, struct pk_visit *visit)
{
    pk_body_recount_totals(pk_edited_body(visit), &visit->unpacker.store.saturated);
}

void pk_profile_recount_totals(struct pk_profile *profile)
{
    pk_profile_apply(profile, recount_totals, NULL);
}
