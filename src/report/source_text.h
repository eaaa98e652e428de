/* A source file, found where it is today. */
#ifndef PK_REPORT_SOURCE_TEXT_H
#define PK_REPORT_SOURCE_TEXT_H

#include "base/buffer.h"
#include "base/log.h"
#include "base/vector.h"

struct pk_source_text {
    bool is_found;
    struct pk_buffer contents;
    PK_VECTOR(struct pk_text) lines; /* line 1 comes first */
};

/*
 * Reads the file that the compiler knew as PATH. Each of FOLDERS is tried first, with ever shorter
 * ends of the path: for /a/b/c.c, FOLDER/a/b/c.c, FOLDER/b/c.c and FOLDER/c.c. Warns of a failure.
 */
struct pk_source_text pk_source_text_read(const char *path, const pk_strings *folders,
                                          struct pk_log *log);
void pk_source_text_fini(struct pk_source_text *text);

/* Warns if the file at PATH is too short to have the line NUMBER, which has a count. */
void pk_source_text_check(const struct pk_source_text *text, const char *path, uint64_t number,
                          struct pk_log *log);

/* Expands tabs, and cuts LINE to ROOM columns. */
void pk_put_source_line(struct pk_buffer *out, struct pk_text line, size_t room);

/* Empty if the file has no such line. */
static inline struct pk_text pk_source_text_line(const struct pk_source_text *text, uint64_t number)
{
    return number && number <= text->lines.count ? text->lines.items[number - 1] : pk_text_of("");
}

#endif
