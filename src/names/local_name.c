#include "names/local_name.h"

/* The colons in "-[Class method:]" and in "scope::name" are part of the name. */
static const char *find_separator(struct pk_text name)
{
    const char *semicolon = memrchr(name.start, ';', name.length);
    if (semicolon)
        return semicolon;
    const char *method =
        pk_text_ends_with(name, "]") ? memrchr(name.start, '[', name.length) : NULL;
    const char *colon =
        memrchr(name.start, ':', method ? (size_t)(method - name.start) : name.length);
    return colon && colon > name.start && colon[-1] != ':' ? colon : NULL;
}

struct pk_text pk_name_without_file(struct pk_text name)
{
    const char *separator = find_separator(name), *end = pk_text_end(name);
    return separator && separator + 1 < end ? pk_text_between(separator + 1, end) : name;
}
