/* The one reader of text files: it cuts them into lines, and refuses what is not UTF-8 text. */
#ifndef PK_BASE_LINES_H
#define PK_BASE_LINES_H

#include "base/input.h"

enum { PK_MAX_LINE_BYTES = 4 << 20 };

struct pk_text_line {
    struct pk_text text; /* without its newline, or a carriage return before that */
    size_t number;       /* from 1 */
    bool has_newline;    /* false only for the last line of a file */
};

typedef struct pk_error *pk_text_line_fn(void *context, const struct pk_text_line *line);

/*
 * Calls VISIT for every line of INPUT, and skips a byte order mark. Only one block of the file is
 * in memory at a time. An error of VISIT gets "FILE:LINE: " put before it.
 */
PK_MUST_USE struct pk_error *pk_read_lines(struct pk_input *input, pk_text_line_fn *visit,
                                           void *context);

/* So many NUL bytes follow a block, which spares a scan with vectors its checks for the end. */
enum { PK_BLOCK_SLACK = 64 };

/*
 * For a reader that can do most of its work on each line by itself. A block of whole lines is
 * prepared on any thread, into a slot of the caller's, and then visited in the order of the file.
 * Its text lasts until then.
 */
struct pk_block_stages {
    void (*prepare)(void *context, struct pk_text block, unsigned slot,
                    unsigned worker); /* or NULL */
    /* Counts *LINE on from the block's first line, up to one that fails. */
    struct pk_error *(*visit)(void *context, struct pk_text block, unsigned slot, size_t *line);
    unsigned slots;
    bool is_text; /* for certain, even if it starts like a compressed file */
    /*
     * Optional, for a file whose blocks cannot end at just any line. Returns the last place in
     * (START, END] where one can, or NULL.
     */
    const char *(*find_cut)(const char *start, const char *end);
};

PK_MUST_USE struct pk_error *pk_read_blocks(struct pk_input *input, unsigned threads,
                                            const struct pk_block_stages *stages, void *context);
/* Checks and visits LINES, a part of a block, and counts *NUMBER on up to one that fails. */
PK_MUST_USE struct pk_error *pk_visit_lines(struct pk_text lines, size_t *number,
                                            pk_text_line_fn *visit, void *context);

/*
 * A list is a file with one entry a line, such as a pattern or a path. Blank lines and comments,
 * which start with '#', are skipped. Each entry is trimmed and NUL-terminated, and lasts only for
 * the call.
 */
typedef struct pk_error *pk_list_entry_fn(void *context, struct pk_text entry);
PK_MUST_USE struct pk_error *pk_read_list(struct pk_input *input, pk_list_entry_fn *visit,
                                          void *context);
PK_MUST_USE struct pk_error *pk_read_list_file(const char *path, pk_list_entry_fn *visit,
                                               void *context);

/* These are the checks of pk_read_lines, for a reader that shares its blocks among threads. */

/* If a file that starts with HEAD is still compressed, UTF-16 or UTF-32: that, and the remedy. */
const char *pk_encoding_fault(struct pk_text head);
/* Why the trimmed LINE is not a line of text, or NULL. */
const char *pk_line_fault(struct pk_text line);
/* False if no line of BLOCK can have a fault or a carriage return, so that none needs checking. */
bool pk_block_needs_checks(struct pk_text block);

/* Cuts lines off REST up to one that is neither blank nor a comment. False if there is none. */
bool pk_next_significant_line(struct pk_text *rest, struct pk_text *line);

/*
 * Peeks at enough of INPUT to tell what it is: a few kilobytes, and in text at least the first
 * three significant lines, however long they and the comments are.
 */
PK_MUST_USE struct pk_error *pk_peek_head(struct pk_input *input, struct pk_text *head);

#endif
