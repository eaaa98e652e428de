#include "load/names_from.h"

#include "base/lines.h"
#include "load/foreign.h"
#include "object/symbol_names.h"
#include "sampleprof/formats/formats.h"
#include "sampleprof/formats/usage.h"

static void offer(void *names, struct pk_text name)
{
    uint64_t hash;
    if (name.length <= PK_MAX_NAME_BYTES && !pk_text_to_u64(name, &hash))
        pk_names_intern(names, name);
}

static struct pk_error *offer_line(void *names, struct pk_text line)
{
    offer(names, line);
    return NULL;
}

static struct pk_error *offer_profile(struct pk_profile *profile, struct pk_input *input)
{
    struct pk_profile named;
    struct pk_file_info info;
    pk_profile_init(&named, profile->threads);
    struct pk_error *error = pk_profile_read(&named, input, &(struct pk_read_options){0}, &info);
    for (pk_name name = 0; name < pk_names_count(&named.names); name++)
        offer(&profile->names, pk_name_text(&named.names, name));
    for (pk_name name = 0; name < pk_names_count(&named.symbols); name++)
        offer(&profile->names, pk_name_text(&named.symbols, name));
    pk_file_info_fini(&info);
    pk_profile_fini(&named);
    return error;
}

static struct pk_error *offer_input(struct pk_profile *profile, struct pk_input *input)
{
    struct pk_text head;
    PK_TRY(pk_peek_head(input, &head));
    if (pk_text_starts_with(head, "\177ELF"))
        return pk_each_symbol_name(input->path, offer, &profile->names);
    if (pk_is_sample_profile(head))
        return offer_profile(profile, input);
    if (memchr(head.start, '\0', head.length) && pk_describe_foreign_file(head))
        return pk_fail("%s: %s", input->path, pk_describe_foreign_file(head));
    return pk_read_list(input, offer_line, &profile->names);
}

struct pk_error *pk_restore_names(struct pk_profile *profile, const pk_strings *paths,
                                  struct pk_log *log)
{
    for (size_t i = 0; i < paths->count; i++) {
        struct pk_input input;
        PK_TRY(pk_input_open(&input, paths->items[i]));
        struct pk_error *error = offer_input(profile, &input);
        pk_input_close(&input);
        PK_TRY(error);
    }
    pk_profile_settle(profile);

    struct pk_profile_usage usage = pk_profile_usage_of(profile);
    uint64_t used = 0, unknown = 0;
    for (pk_name name = 0; name < pk_names_count(&profile->names); name++) {
        used += usage.roles[name] != 0;
        unknown += usage.roles[name] && pk_name_is_hash(&profile->names, name);
    }
    pk_profile_usage_fini(&usage);
    if (unknown) {
        pk_log_warning(
            log, "--names-from: %s of %s names stay unknown, so the profile keeps its MD5 names",
            pk_grouped(unknown).text, pk_grouped(used).text);
    } else {
        pk_log_verbose(log, "--names-from: all %s names are known", pk_grouped(used).text);
        profile->flags &= ~(unsigned)(PK_MD5 | PK_HASHED_UNIQ);
    }
    return NULL;
}
