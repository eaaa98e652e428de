/* --list-names: one pattern a line, for scripts and for the shell's completion. */
#include "names/fitting.h"
#include "sampleprof/show/views.h"

static void mark_names(bool *listed, const struct pk_body *body)
{
    listed[body->name] = true;
    for (size_t i = 0; i < body->target_count; i++)
        listed[body->targets[i].name] = true;
    for (size_t i = 0; i < body->inlinee_count; i++)
        mark_names(listed, &body->inlinees[i]);
}

void pk_show_name_list(struct pk_view *view)
{
    const struct pk_profile *profile = view->profile;
    size_t count = pk_names_count(&profile->names);
    bool *listed = pk_alloc_zeroed(count, sizeof *listed);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct pk_function *function = &profile->functions.items[i];
        listed[function->body.name] = true;
        if (view->report->name_list != PK_LIST_ALL_NAMES)
            continue;
        mark_names(listed, &function->body);
        for (pk_context at = function->context; at != PK_NONE;
             at = pk_context_frame(&profile->contexts, at)->parent)
            listed[pk_context_frame(&profile->contexts, at)->name] = true;
    }
    for (pk_name name = 0; name < count && !view->output->failure; name++) {
        if (!listed[name])
            continue;
        pk_fit_name(&view->output->buffer, &view->speller, name, SIZE_MAX);
        pk_put_char(&view->output->buffer, '\n');
        pk_output_drain(view->output);
    }
    free(listed);
}
