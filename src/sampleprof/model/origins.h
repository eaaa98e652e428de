/*
 * What GCC 16's profiles say of a function beside its counts: the source file that declares it, and
 * the time of its first sample. GCC gives a record only to a function of that file, or to any if it
 * names none, and compares files without their folders.
 *
 * A name may have several origins, since static functions of different files share names.
 */
#ifndef PK_SAMPLEPROF_MODEL_ORIGINS_H
#define PK_SAMPLEPROF_MODEL_ORIGINS_H

#include "base/buffer.h"
#include "names/names.h"

struct pk_origin {
    struct pk_text path; /* empty if unknown */
    uint64_t timestamp;  /* 0 if unknown */
};

/* Each has another file, and they are in the order of those. */
typedef PK_VECTOR(struct pk_origin) pk_origin_list;

/* A zeroed table is empty. It goes by the text of names, so that it outlasts their ids. */
struct pk_origins {
    struct pk_names names, paths;
    PK_VECTOR(pk_origin_list) lists; /* by name */
};

void pk_origins_fini(struct pk_origins *origins);

/* Equal for paths with one file, and 0 for an empty one. */
uint64_t pk_file_key(struct pk_text path);

/* Of origins with one file, the lowest path and the earliest time stay. */
void pk_origins_add(struct pk_origins *origins, struct pk_text name, struct pk_origin origin);
void pk_origins_add_list(struct pk_origins *origins, struct pk_text name, pk_origin_list list);
void pk_origins_import(struct pk_origins *origins, const struct pk_origins *other);

/* Valid until the next addition to NAME. */
pk_origin_list pk_origins_of(struct pk_origins *origins, struct pk_text name);
/* The earliest time in LIST, and its path if it has only one. */
struct pk_origin pk_joint_origin(pk_origin_list list);

/*
 * GCC tells namesakes apart only if they are spelt differently, and takes this suffix off a
 * record's name. It does not do so for an inlinee.
 */
void pk_put_numbered_name(struct pk_buffer *out, struct pk_text name, uint64_t number);
struct pk_text pk_name_without_number(struct pk_text name);

#endif
