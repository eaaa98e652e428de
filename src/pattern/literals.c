#include "pattern/literals.h"

#include "base/escape.h"
#include "names/spelling.h"

/* Punctuation is a trie node without a name, told apart by its site. */
enum { OPENING_BRACKET, CLOSING_BRACKET, CALL_SIGN, ANY_SITE };

void pk_literals_init(struct pk_literals *literals)
{
    *literals = (struct pk_literals){.md5_lock = PTHREAD_MUTEX_INITIALIZER};
}

void pk_literals_fini(struct pk_literals *literals)
{
    pk_names_fini(&literals->names);
    pk_contexts_fini(&literals->trie);
    pk_vector_fini(&literals->name_patterns);
    pk_vector_fini(&literals->node_patterns);
    pk_index_fini(&literals->md5_index);
}

static void index_md5(struct pk_literals *literals)
{
    pthread_mutex_lock(&literals->md5_lock);
    if (!literals->has_md5_index) {
        for (pk_name name = 0; name < pk_names_count(&literals->names); name++) {
            uint64_t md5 = pk_name_md5(&literals->names, name);
            literals->names.entries.items[name].md5 = md5;
            pk_index_add(&literals->md5_index, (uint32_t)md5, name);
        }
        literals->has_md5_index = true;
    }
    pthread_mutex_unlock(&literals->md5_lock);
}

/* The literal with this MD5, or PK_NONE. A spelt name is preferred to a bare hash. */
static pk_literal find_md5(struct pk_literals *literals, uint64_t md5)
{
    if (!literals->has_md5_index)
        index_md5(literals);
    pk_name found = PK_NONE;
    struct pk_lookup lookup = pk_index_lookup(&literals->md5_index, (uint32_t)md5);
    for (pk_name name; pk_lookup_next(&lookup, &name);)
        if (literals->names.entries.items[name].md5 == md5 &&
            (found == PK_NONE || pk_name_is_hash(&literals->names, found)))
            found = name;
    return (pk_literal)found;
}

static pk_literal intern_bytes(struct pk_literals *literals, struct pk_text text)
{
    uint64_t md5;
    literals->lengths |= UINT64_C(1) << text.length % 64;
    if (literals->has_md5_index && pk_text_to_u64(text, &md5))
        return find_md5(literals, md5);
    return (pk_literal)pk_names_intern(&literals->names, text);
}

static pk_literal intern(struct pk_literals *literals, struct pk_text text, bool has_escapes)
{
    struct pk_buffer bytes = {0};
    if (has_escapes)
        pk_put_unescaped(&bytes, text);
    pk_literal literal = intern_bytes(literals, has_escapes ? pk_buffer_text(&bytes) : text);
    pk_buffer_fini(&bytes);
    return literal;
}

uint32_t pk_literals_add_name(struct pk_literals *literals, struct pk_literal_text name)
{
    pk_literal literal = intern(literals, name.text, name.has_escapes);
    while (literals->name_patterns.count <= literal)
        *pk_vector_add(&literals->name_patterns) = PK_NONE;
    uint32_t *first = &literals->name_patterns.items[literal];
    return *first = PK_MIN(*first, name.pattern);
}

/* A path that is being added to the trie. */
struct path {
    struct pk_literals *literals;
    uint32_t pattern;
    bool has_escapes;
    pk_literal_node node;
    pk_loc site; /* at the end of the last frame */
    bool has_any_site;
    bool in_brackets;
};

static void add_node(struct path *path, pk_loc site, pk_literal name)
{
    path->node = (pk_literal_node)pk_contexts_intern(&path->literals->trie, (pk_context)path->node,
                                                     site, (pk_name)name);
}

static void add_step(struct path *path, struct pk_text name)
{
    if (path->has_any_site)
        add_node(path, ANY_SITE, PK_NONE);
    path->literals->has_any_sites |= path->has_any_site;
    add_node(path, path->site, intern(path->literals, name, path->has_escapes));
}

static uint32_t end_path(const struct path *path)
{
    struct pk_literals *literals = path->literals;
    while (literals->node_patterns.count <= path->node)
        *pk_vector_add(&literals->node_patterns) = PK_NONE;
    uint32_t *first = &literals->node_patterns.items[path->node];
    return *first = PK_MIN(*first, path->pattern);
}

static uint32_t add_frames(struct path path, struct pk_text rest);

/* Adds what follows a frame, if anything does. */
static uint32_t add_callee(struct path path, const struct pk_frame_text *frame, struct pk_text rest)
{
    path.site = frame->site;
    path.has_any_site = frame->has_any_site;
    if (frame->has_callee && !frame->calls)
        return add_frames(path, rest);
    if (path.in_brackets)
        return PK_NONE;
    if (frame->calls) {
        add_node(&path, CALL_SIGN, PK_NONE);
        add_step(&path, rest);
    }
    return end_path(&path);
}

/*
 * A "]" at the end of a frame may close the context, or belong to a name such as
 * "f() [clone .llvm.1]". Both readings are added, and the profile decides between them.
 */
static uint32_t add_frames(struct path path, struct pk_text rest)
{
    struct pk_frame_text frame = pk_next_frame_text(&rest);
    uint32_t first = PK_NONE;
    if (path.in_brackets && pk_text_ends_with(frame.name, "]")) {
        struct path closed = path;
        add_step(&closed, (struct pk_text){frame.name.start, frame.name.length - 1});
        add_node(&closed, CLOSING_BRACKET, PK_NONE);
        closed.in_brackets = false;
        first = add_callee(closed, &frame, rest);
    }
    if (path.in_brackets && (!frame.has_callee || frame.calls))
        return first;
    add_step(&path, frame.name);
    uint32_t other = add_callee(path, &frame, rest);
    return PK_MIN(first, other);
}

uint32_t pk_literals_add_path(struct pk_literals *literals, struct pk_literal_text literal)
{
    struct pk_text text = literal.text;
    size_t frames = 0;
    for (struct pk_text rest = text; pk_next_frame_text(&rest).has_callee;)
        frames++;
    if (frames > 2 * PK_MAX_DEPTH)
        return PK_NONE;
    struct path path = {literals, literal.pattern, literal.has_escapes, .node = PK_NONE};
    uint32_t first = frames ? add_frames(path, text) : PK_NONE;
    if (!pk_text_starts_with(text, "["))
        return first;
    path.in_brackets = true;
    add_node(&path, OPENING_BRACKET, PK_NONE);
    uint32_t first_context = add_frames(path, pk_text_between(text.start + 1, pk_text_end(text)));
    return PK_MIN(first, first_context);
}

bool pk_literals_seal(struct pk_literals *literals)
{
    size_t hashes = literals->names.hash_count;
    if (!literals->has_md5_index && hashes && hashes < pk_names_count(&literals->names)) {
        index_md5(literals);
        pk_contexts_fini(&literals->trie);
        literals->name_patterns.count = literals->node_patterns.count = 0;
        return false;
    }
    /* A look-up brings an index up to date, after which look-ups only read. */
    pk_names_find(&literals->names, pk_text_of(""));
    pk_literals_context_start(literals);
    return true;
}

pk_literal pk_literals_find_text(struct pk_literals *literals, struct pk_text name)
{
    if (!(literals->lengths >> name.length % 64 & 1) && !literals->names.hash_count)
        return PK_NONE;
    pk_literal literal = (pk_literal)pk_names_find(&literals->names, name);
    if (literal == PK_NONE && literals->names.hash_count)
        return find_md5(literals, pk_md5(name));
    return literal;
}

pk_literal pk_literals_find(struct pk_literals *literals, const struct pk_names *names,
                            pk_name name)
{
    if (pk_name_is_hash(names, name))
        return find_md5(literals, pk_name_md5(names, name));
    return pk_literals_find_text(literals, pk_name_text(names, name));
}

static pk_literal_node find_node(struct pk_literals *literals, pk_literal_node parent, pk_loc site,
                                 pk_literal name)
{
    return (pk_literal_node)pk_contexts_find(&literals->trie, (pk_context)parent, site,
                                             (pk_name)name);
}

static pk_literal_node follow(struct pk_literals *literals, pk_literal_node node, pk_loc site,
                              pk_literal name)
{
    return node == PK_NONE ? PK_NONE : find_node(literals, node, site, name);
}

pk_literal_node pk_literals_function(struct pk_literals *literals, pk_literal name)
{
    return name == PK_NONE ? PK_NONE : find_node(literals, PK_NONE, 0, name);
}

pk_literal_node pk_literals_context_start(struct pk_literals *literals)
{
    return find_node(literals, PK_NONE, OPENING_BRACKET, PK_NONE);
}

pk_literal_node pk_literals_context_end(struct pk_literals *literals, pk_literal_node frame)
{
    return follow(literals, frame, CLOSING_BRACKET, PK_NONE);
}

pk_literal_node pk_literals_targets(struct pk_literals *literals, pk_literal_node body)
{
    return follow(literals, body, CALL_SIGN, PK_NONE);
}

pk_literal_node pk_literals_any_site(struct pk_literals *literals, pk_literal_node node)
{
    return literals->has_any_sites ? follow(literals, node, ANY_SITE, PK_NONE) : PK_NONE;
}

pk_literal_node pk_literals_step(struct pk_literals *literals, pk_literal_node node, pk_loc site,
                                 pk_literal name)
{
    return name == PK_NONE ? PK_NONE : follow(literals, node, site, name);
}
