/* --list-names: one pattern a line, for scripts and for the shell's completion. */
#include "names/fitting.h"
#include "sampleprof/show/views.h"

void pk_show_name_list(struct pk_view *view)
{
    const struct pk_profile *profile = view->profile;
    size_t count = pk_names_count(&profile->names);
    struct pk_profile_usage usage = pk_profile_usage_of(profile);
    unsigned roles =
        view->report->name_list == PK_LIST_ALL_NAMES ? ~(unsigned)PK_AS_VTABLE : PK_AS_FUNCTION;
    for (pk_name name = 0; name < count && !view->output->failure; name++) {
        if (!(usage.roles[name] & roles))
            continue;
        pk_fit_name(&view->output->buffer, &view->speller, name, SIZE_MAX);
        pk_put_char(&view->output->buffer, '\n');
        pk_output_drain(view->output);
    }
    pk_profile_usage_fini(&usage);
}
