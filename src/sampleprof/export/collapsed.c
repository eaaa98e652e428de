/* The collapsed stacks of --format=folded, which flamegraph.pl, inferno and speedscope read. */
#include "sampleprof/export/export.h"

/* Each name as a frame, made when it is first needed. */
struct frames {
    const struct pk_speller *speller;
    struct pk_text *texts;
    struct pk_arena arena;
    struct pk_buffer scratch;
};

/* The format has no escapes, so a semicolon, as in Rust's [u8; 4], becomes a colon. */
static struct pk_text frame_of(struct frames *frames, pk_name name)
{
    if (!frames->texts[name].start) {
        struct pk_buffer *frame = &frames->scratch;
        frame->size = 0;
        pk_spell_name(frame, frames->speller, name);
        char *text = pk_arena_string(&frames->arena, pk_buffer_text(frame).start, frame->size);
        for (char *at = text; (at = strchr(at, ';'));)
            *at = ':';
        frames->texts[name] = (struct pk_text){text, frame->size};
    }
    return frames->texts[name];
}

static void put_line(struct pk_buffer *out, struct pk_text stack, const struct pk_tree_frame *node,
                     bool has_old)
{
    pk_put_text(out, stack);
    for (int side = has_old ? PK_OLD : PK_NEW; side < PK_SIDES; side++) {
        pk_put_char(out, ' ');
        pk_put_decimal(out, node->self[side]);
    }
    pk_put_char(out, '\n');
}

void pk_export_collapsed(struct pk_output *output, const struct pk_stack_tree *stacks,
                         const struct pk_speller *speller)
{
    struct frames frames = {.speller = speller};
    frames.texts = pk_alloc_zeroed(pk_names_count(stacks->names), sizeof *frames.texts);
    struct pk_buffer stack = {0};
    size_t *ends = pk_alloc_zeroed(stacks->height + 1, sizeof *ends); /* of N frames in it */
    for (size_t i = 0; i < stacks->nodes.count && !output->failure; i++) {
        const struct pk_tree_frame *node = &stacks->nodes.items[i];
        stack.size = ends[node->depth];
        if (node->depth)
            pk_put_char(&stack, ';');
        pk_put_text(&stack, frame_of(&frames, node->name));
        ends[node->depth + 1] = stack.size;
        if (node->self[PK_OLD] || node->self[PK_NEW]) {
            put_line(&output->buffer, pk_buffer_text(&stack), node, stacks->has_old);
            pk_output_drain(output);
        }
    }
    free(ends);
    pk_buffer_fini(&stack);
    pk_buffer_fini(&frames.scratch);
    pk_arena_fini(&frames.arena);
    free(frames.texts);
}
