#include "names/fitting.h"

#include "base/escape.h"
#include "names/short_name.h"

#define ELLIPSIS "..."

/* Appends what comes before the name of STEP. A path that starts with a site has no colon there. */
static void put_site(struct pk_buffer *out, const struct pk_step *step, bool is_first)
{
    if (!step->separator)
        return;
    if (!is_first)
        pk_put_char(out, ':');
    pk_put_loc(out, step->site);
    pk_put_string(out, step->separator);
}

static void put_in_full(struct pk_buffer *out, const struct pk_speller *speller,
                        const struct pk_step *steps, size_t count)
{
    size_t start = out->size;
    for (size_t i = 0; i < count; i++) {
        put_site(out, &steps[i], i == 0);
        if (steps[i].name != PK_NONE)
            pk_spell_name(out, speller, steps[i].name);
    }
    pk_guard_literal(out, start);
}

struct fitting {
    const struct pk_step *steps;
    struct pk_short_name *names; /* by step */
    size_t count, leaf;          /* the last step that has a name */
    size_t *name_starts;         /* by step: where put_short last put its name */
};

/* Each name drops outer scopes until it fits its own room. */
static void put_short(struct pk_buffer *out, const struct fitting *fitting, size_t caller_room,
                      size_t leaf_room)
{
    for (size_t i = 0; i < fitting->count; i++) {
        put_site(out, &fitting->steps[i], i == 0);
        fitting->name_starts[i] = out->size;
        if (i <= fitting->leaf)
            pk_put_printable(out,
                             pk_short_name_within(&fitting->names[i],
                                                  i < fitting->leaf ? caller_room : leaf_room));
    }
}

/* Replaces the outer callers of the path that starts at START by an ellipsis. */
static void drop_callers(struct pk_buffer *out, const struct fitting *fitting, size_t start,
                         size_t room)
{
    size_t cut = start;
    for (size_t i = 1; i <= fitting->leaf; i++) {
        cut = fitting->name_starts[i] - strlen(fitting->steps[i].separator);
        if (strlen(ELLIPSIS) + out->size - cut <= room)
            break;
    }
    if (cut < start + strlen(ELLIPSIS))
        return;
    memcpy(out->data + start, ELLIPSIS, strlen(ELLIPSIS)); /* NOLINT(bugprone-not-null-*) */
    start += strlen(ELLIPSIS);
    memmove(out->data + start, out->data + cut, out->size - cut);
    out->size -= cut - start;
}

static void put_fitted(struct pk_buffer *out, const struct fitting *fitting, size_t room)
{
    const struct {
        size_t caller, leaf;
    } name_rooms[] = {
        {SIZE_MAX, SIZE_MAX}, {0, SIZE_MAX}, {0, room}, {0, fitting->leaf ? room / 2 : 0}};
    size_t start = out->size;
    for (size_t i = 0; i < PK_COUNT(name_rooms); i++) {
        out->size = start;
        put_short(out, fitting, name_rooms[i].caller, name_rooms[i].leaf);
        if (out->size - start <= room)
            return;
    }
    drop_callers(out, fitting, start, room);
}

/* The parameters tell overloads apart, so they are added if they end by LIMIT. */
static void add_parameters(struct pk_buffer *out, struct pk_text symbol, size_t limit)
{
    struct pk_buffer parameters = {0};
    size_t size = out->size;
    pk_put_short_parameters(&parameters, symbol);
    pk_put_printable(out, pk_buffer_text(&parameters));
    if (out->size > limit)
        out->size = size;
    pk_buffer_fini(&parameters);
}

bool pk_fit_path(struct pk_buffer *out, const struct pk_speller *speller,
                 const struct pk_step *steps, size_t count, size_t room)
{
    size_t start = out->size, named = count - (steps[count - 1].name == PK_NONE);
    put_in_full(out, speller, steps, count);
    size_t full_size = out->size;
    if (full_size - start <= room || named == 0)
        return false;
    struct fitting fitting = {steps, pk_alloc_zeroed(named, sizeof *fitting.names), count,
                              named - 1, pk_alloc(count, sizeof *fitting.name_starts)};
    for (size_t i = 0; i < named; i++)
        pk_shorten(&fitting.names[i], pk_name_text(speller->names, steps[i].name));
    out->size = start;
    put_fitted(out, &fitting, room);
    if (named == count)
        add_parameters(out, pk_name_text(speller->names, steps[count - 1].name), start + room);
    for (size_t i = 0; i < named; i++)
        pk_short_name_fini(&fitting.names[i]);
    free(fitting.names);
    free(fitting.name_starts);
    return out->size != full_size;
}

bool pk_fit_name(struct pk_buffer *out, const struct pk_speller *speller, pk_name name, size_t room)
{
    if (room != SIZE_MAX)
        return pk_fit_path(out, speller, &(struct pk_step){.name = name}, 1, room);
    size_t start = out->size;
    pk_spell_name(out, speller, name);
    pk_guard_literal(out, start);
    return false;
}

bool pk_fit_lone_name(struct pk_buffer *out, struct pk_text name, bool demangle, size_t room)
{
    struct pk_names one = {.entries = {&(struct pk_name_entry){.text = name}, 1, 1}};
    struct pk_speller speller = pk_printable_speller(&one, demangle);
    bool shortened = pk_fit_name(out, &speller, 0, room);
    pk_speller_fini(&speller);
    return shortened;
}

static void list_frames(pk_steps *steps, const struct pk_contexts *contexts, pk_context context)
{
    const struct pk_frame *frame = pk_context_frame(contexts, context);
    if (frame->parent != PK_NONE)
        list_frames(steps, contexts, frame->parent);
    *pk_vector_add(steps) = (struct pk_step){
        frame->site, frame->parent == PK_NONE ? NULL : PK_FRAME_SEPARATOR, frame->name};
}

bool pk_fit_context(struct pk_buffer *out, const struct pk_speller *speller,
                    const struct pk_contexts *contexts, pk_context context, bool in_brackets,
                    size_t room)
{
    pk_put_string(out, in_brackets ? "[" : "");
    size_t start = out->size;
    bool shortened = false;
    if (room == SIZE_MAX) {
        pk_spell_context(out, speller, contexts, context, false);
        pk_guard_literal(out, start);
    } else {
        pk_steps steps = {0};
        list_frames(&steps, contexts, context);
        shortened =
            pk_fit_path(out, speller, steps.items, steps.count, in_brackets ? room - 2 : room);
        pk_vector_fini(&steps);
    }
    pk_put_string(out, in_brackets ? "]" : "");
    return shortened;
}
