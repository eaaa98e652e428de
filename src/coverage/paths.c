#include "coverage/paths.h"

/* The first ROOT bytes of OUT stay. */
static void add_steps(struct pk_buffer *out, size_t root, struct pk_text rest)
{
    for (struct pk_text step; pk_text_next_field(&rest, '/', &step);) {
        struct pk_text last = pk_base_name(pk_buffer_text(out));
        bool goes_up = pk_text_equal(step, pk_text_of(".."));
        if (goes_up && last.length && !pk_text_equal(last, step)) {
            out->size -= PK_MIN(last.length + 1, out->size - root);
        } else if (step.length && !pk_text_equal(step, pk_text_of(".")) && !(goes_up && root)) {
            pk_put_string(out, out->size > root ? "/" : "");
            pk_put_text(out, step);
        }
    }
}

void pk_cov_resolve_path(struct pk_buffer *out, struct pk_text folder, struct pk_text path)
{
    if (pk_text_starts_with(path, "/"))
        folder = pk_text_of("/");
    size_t root = pk_text_starts_with(folder, "/");
    out->size = 0;
    pk_put_repeated(out, '/', root);
    add_steps(out, root, folder);
    add_steps(out, root, path);
}
