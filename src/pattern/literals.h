/*
 * Any number of literal patterns, at the cost of one: their names are in one table and their paths
 * in one trie, which is walked in step with the profile. Names compare by spelling or by MD5.
 */
#ifndef PK_PATTERN_LITERALS_H
#define PK_PATTERN_LITERALS_H

#include <pthread.h>
#include <stdatomic.h>

#include "names/contexts.h"

/* A name that occurs in the patterns, and a node of their trie. */
PK_ID_TYPE(pk_literal);
PK_ID_TYPE(pk_literal_node);

struct pk_literals {
    struct pk_names names;
    uint64_t lengths; /* a bit for each name's length modulo 64, which spares most hashing */
    struct pk_contexts trie;
    bool has_any_sites;                               /* some path has a "*" */
    PK_VECTOR(uint32_t) name_patterns, node_patterns; /* the first pattern for each, or PK_NONE */

    /* Hashing the names is put off until a hash is met. */
    pthread_mutex_t md5_lock;
    atomic_bool has_md5_index;
    struct pk_index md5_index;
};

void pk_literals_init(struct pk_literals *literals);
void pk_literals_fini(struct pk_literals *literals);

struct pk_literal_text {
    struct pk_text text;
    uint32_t pattern;
    bool has_escapes; /* in its names, \xNN stands for a byte */
};

/*
 * Each returns the first pattern that was added with the same meaning. A path is the spelling of a
 * context, an inlinee or a call target; anything else gives PK_NONE.
 */
uint32_t pk_literals_add_name(struct pk_literals *literals, struct pk_literal_text name);
uint32_t pk_literals_add_path(struct pk_literals *literals, struct pk_literal_text literal);
/*
 * Ends the adding; then any thread may look up. Returns false if the patterns mix hashes with
 * spellings: then all must be added once more, so that those of one function become one.
 */
bool pk_literals_seal(struct pk_literals *literals);

pk_literal pk_literals_find_text(struct pk_literals *literals, struct pk_text name);
pk_literal pk_literals_find(struct pk_literals *literals, const struct pk_names *names,
                            pk_name name);

/*
 * These follow a path through the trie: a function, or a context's frames and its end; then
 * inlinees; then a call target. They give PK_NONE once no pattern starts with the path.
 */
pk_literal_node pk_literals_function(struct pk_literals *literals, pk_literal name);
pk_literal_node pk_literals_context_start(struct pk_literals *literals);
pk_literal_node pk_literals_context_end(struct pk_literals *literals, pk_literal_node frame);
pk_literal_node pk_literals_targets(struct pk_literals *literals, pk_literal_node body);
/* Where the paths with a "*" go on from NODE. The next step is at site 0. */
pk_literal_node pk_literals_any_site(struct pk_literals *literals, pk_literal_node node);
pk_literal_node pk_literals_step(struct pk_literals *literals, pk_literal_node node, pk_loc site,
                                 pk_literal name);

/* The first pattern that is this bare name, or that ends at this node; or PK_NONE. */
static inline uint32_t pk_literals_name_pattern(const struct pk_literals *literals, pk_literal name)
{
    return name < literals->name_patterns.count ? literals->name_patterns.items[name] : PK_NONE;
}

static inline uint32_t pk_literals_node_pattern(const struct pk_literals *literals,
                                                pk_literal_node node)
{
    return node < literals->node_patterns.count ? literals->node_patterns.items[node] : PK_NONE;
}

#endif
