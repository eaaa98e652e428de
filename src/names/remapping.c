#include "names/remapping.h"

#include "base/lines.h"
#include "names/names.h"

struct visitor {
    pk_renaming_fn *visit;
    void *context;
};

static struct pk_error *read_rule(void *context, struct pk_text line)
{
    const struct visitor *visitor = context;
    struct pk_text old_name = {line.start, strcspn(line.start, " \t")};
    struct pk_text new_name =
        pk_text_trim(pk_text_between(pk_text_end(old_name), pk_text_end(line)));
    if (new_name.length == 0 || strpbrk(new_name.start, " \t"))
        return pk_fail("expected two names, OLD NEW");
    if (new_name.length > PK_MAX_NAME_BYTES)
        return pk_fail(PK_NAME_TOO_LONG);
    visitor->visit(visitor->context, old_name, new_name);
    return NULL;
}

struct pk_error *pk_read_remapping(const char *path, pk_renaming_fn *visit, void *context)
{
    return pk_read_list_file(path, read_rule, &(struct visitor){visit, context});
}
