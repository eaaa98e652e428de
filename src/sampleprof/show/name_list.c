/* --list-names: one pattern a line, for scripts and for the shell's completion. */
#include "base/escape.h"
#include "report/tsv.h"
#include "sampleprof/show/views.h"

static void put_line(struct pk_buffer *out, const struct pk_view *view, struct pk_text spelling)
{
    size_t start = out->size;
    pk_put_text(out, spelling);
    pk_guard_literal(out, start);
    if (view->report->format == PK_REPORT_TSV)
        pk_guard_cell(out, start);
    pk_put_char(out, '\n');
}

static void list_names(const struct pk_view *view)
{
    const struct pk_profile *profile = view->profile;
    size_t count = pk_names_count(&profile->names);
    struct pk_profile_usage usage = pk_profile_usage_of(profile);
    struct pk_buffer spelling = {0};
    unsigned roles =
        view->report->name_list == PK_LIST_ALL_NAMES ? ~(unsigned)PK_AS_VTABLE : PK_AS_FUNCTION;
    for (pk_name name = 0; name < count && !view->output->failure; name++) {
        if (!(usage.roles[name] & roles))
            continue;
        spelling.size = 0;
        pk_spell_name(&spelling, &view->speller, name);
        put_line(&view->output->buffer, view, pk_buffer_text(&spelling));
        pk_output_drain(view->output);
    }
    pk_buffer_fini(&spelling);
    pk_profile_usage_fini(&usage);
}

/* PATH is that of BODY. */
static void put_paths(struct pk_buffer *out, const struct pk_view *view, struct pk_buffer *path,
                      const struct pk_body *body)
{
    size_t length = path->size;
    put_line(out, view, pk_buffer_text(path));
    for (size_t i = 0; i < body->inlinee_count; i++) {
        const struct pk_body *inlinee = &body->inlinees[i];
        path->size = length;
        pk_spell_step(path, &view->speller, inlinee->site, PK_FRAME_SEPARATOR, inlinee->name);
        put_paths(out, view, path, inlinee);
    }
}

struct listing {
    const struct pk_view *view;
    pk_pieces pieces;
};

static void encode_paths(void *context, size_t piece, unsigned worker PK_UNUSED,
                         struct pk_buffer *out)
{
    const struct listing *listing = context;
    const struct pk_profile *profile = listing->view->profile;
    struct pk_unpacker unpacker = {0};
    struct pk_buffer path = {0};
    for (size_t i = listing->pieces.items[piece]; i < listing->pieces.items[piece + 1]; i++) {
        const struct pk_function *function = &profile->functions.items[i];
        path.size = 0;
        pk_spell_key(&path, &listing->view->speller, profile, function->context);
        put_paths(out, listing->view, &path, pk_unpack(&unpacker, function));
    }
    pk_buffer_fini(&path);
    pk_unpacker_fini(&unpacker);
}

void pk_show_name_list(struct pk_view *view)
{
    if (view->report->name_list != PK_LIST_PATHS) {
        list_names(view);
        return;
    }
    struct listing listing = {view, pk_pieces_of(view->profile)};
    pk_output_pieces(view->output, view->profile->threads, listing.pieces.count - 1, encode_paths,
                     &listing);
    pk_vector_fini(&listing.pieces);
}
