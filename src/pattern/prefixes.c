#include "pattern/prefixes.h"

#include "base/sort.h"

/* Bounds the trie, and the walk from each byte of a subject. */
enum { MAX_PREFIX_BYTES = 256 };

struct pk_prefix_entry {
    uint32_t pattern;
    uint32_t earlier; /* the entry before it with the same prefix, or PK_NONE */
};

/* True in case of doubt, as when a class, a quotation or a comment could hide a bracket. */
static bool has_outer_alternative(struct pk_text source)
{
    if (!memchr(source.start, '|', source.length))
        return false;
    size_t depth = 0;
    for (const char *at = source.start, *end = pk_text_end(source); at < end; at++) {
        struct pk_text rest = pk_text_between(at, end);
        bool is_special_group =
            pk_text_starts_with(rest, "(?") && !pk_text_starts_with(rest, "(?:");
        if ((*at == '|' && depth == 0) || *at == '[' || is_special_group ||
            pk_text_starts_with(rest, "(*") || pk_text_starts_with(rest, "\\Q") ||
            pk_text_starts_with(rest, "\\c"))
            return true;
        depth += (size_t)((*at == '(') - (*at == ')'));
        at += *at == '\\';
    }
    return false;
}

struct pk_regex_prefix pk_regex_prefix_of(struct pk_text source)
{
    struct pk_regex_prefix prefix = {0};
    if (has_outer_alternative(source))
        return prefix;
    const char *at = source.start, *end = pk_text_end(source);
    prefix.is_anchored = pk_scan_literal(&at, end, "^");
    if (pk_scan_literal(&at, end, ".*"))
        prefix.is_anchored = false;
    for (; at < end && prefix.text.size < MAX_PREFIX_BYTES; at++) {
        if (*at == '\\' && at + 1 < end &&
            pk_is_one_of(at[1], " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"))
            at++;
        else if (pk_is_one_of(*at, "\\^$.[]|()?*+{"))
            break;
        pk_put_char(&prefix.text, *at);
    }
    /* A quantifier may make the last byte optional, even after a comment or an empty quote. */
    if (prefix.text.size && at < end && pk_is_one_of(*at, "?*+{\\("))
        prefix.text.size--;
    return prefix;
}

/* A frame's name is its byte, and its site tells whether the prefix is anchored. */
void pk_prefixes_add(struct pk_prefixes *prefixes, struct pk_text source, uint32_t pattern)
{
    struct pk_regex_prefix prefix = pk_regex_prefix_of(source);
    pk_context node = PK_NONE;
    for (size_t i = 0; i < prefix.text.size; i++)
        node = pk_contexts_intern(&prefixes->trie, node, prefix.is_anchored,
                                  (pk_name)(uint8_t)prefix.text.data[i]);
    pk_buffer_fini(&prefix.text);
    if (node == PK_NONE) {
        *pk_vector_add(&prefixes->without_prefix) = pattern;
        return;
    }
    /* A look-up brings the index up to date, after which look-ups only read. */
    pk_contexts_find(&prefixes->trie, PK_NONE, 0, 0);
    prefixes->has_unanchored |= !prefix.is_anchored;
    while (prefixes->latest.count < prefixes->trie.frames.count)
        *pk_vector_add(&prefixes->latest) = PK_NONE;
    uint32_t *latest = pk_vector_at(&prefixes->latest, node);
    *pk_vector_add(&prefixes->entries) = (struct pk_prefix_entry){pattern, *latest};
    *latest = (uint32_t)prefixes->entries.count - 1;
}

static void follow(struct pk_prefixes *prefixes, const char *at, const char *end, bool is_anchored,
                   pk_pattern_ids *candidates)
{
    for (pk_context node = PK_NONE; at < end; at++) {
        node = pk_contexts_find(&prefixes->trie, node, is_anchored, (pk_name)(uint8_t)*at);
        if (node == PK_NONE)
            return;
        for (uint32_t entry = prefixes->latest.items[node]; entry != PK_NONE;
             entry = prefixes->entries.items[entry].earlier)
            *pk_vector_add(candidates) = prefixes->entries.items[entry].pattern;
    }
}

void pk_prefixes_find(struct pk_prefixes *prefixes, struct pk_text subject,
                      pk_pattern_ids *candidates)
{
    const char *end = pk_text_end(subject);
    candidates->count = 0;
    if (prefixes->entries.count)
        follow(prefixes, subject.start, end, true, candidates);
    for (const char *at = subject.start; prefixes->has_unanchored && at < end; at++)
        follow(prefixes, at, end, false, candidates);
    bool is_in_order = candidates->count == 0;
    pk_vector_append(candidates, prefixes->without_prefix.items, prefixes->without_prefix.count);
    if (!is_in_order)
        pk_sort_pattern_ids(candidates);
}

void pk_sort_pattern_ids(pk_pattern_ids *ids)
{
    ids->count = pk_sort_distinct(ids->items, ids->count, sizeof *ids->items, pk_compare_u32);
}

void pk_prefixes_fini(struct pk_prefixes *prefixes)
{
    pk_contexts_fini(&prefixes->trie);
    pk_vector_fini(&prefixes->latest);
    pk_vector_fini(&prefixes->entries);
    pk_vector_fini(&prefixes->without_prefix);
}
