#include "names/spelling.h"

#include "base/escape.h"
#include "names/demangle.h"

/* The source form of a name, and after its NUL any form without the return type. */
struct pk_demangled {
    uint32_t length, bare_length;
    char text[];
};

/* Stands in the cache for a name that has no other form. */
static const struct pk_demangled NOT_MANGLED;

struct pk_speller pk_speller_of(const struct pk_names *names, unsigned flags)
{
    struct pk_speller speller = {.names = names,
                                 .printable = flags & PK_PRINTABLE,
                                 .is_for_patterns = flags & PK_FOR_PATTERNS};
    if (flags & PK_DEMANGLED) {
        speller.cache_size = pk_names_count(names);
        speller.cache = pk_alloc_zeroed(speller.cache_size, sizeof *speller.cache);
    }
    return speller;
}

static void free_form(const struct pk_demangled *form)
{
    if (form != &NOT_MANGLED)
        free((void *)form);
}

void pk_speller_fini(struct pk_speller *speller)
{
    for (size_t name = 0; name < speller->cache_size; name++)
        free_form(speller->cache[name]);
    free((void *)speller->cache);
    *speller = (struct pk_speller){0};
}

static const struct pk_demangled *demangle(const struct pk_speller *speller, pk_name name)
{
    const char *symbol = pk_name_text(speller->names, name).start;
    char *text = speller->is_for_patterns ? pk_demangle_both_ways(symbol) : pk_demangle(symbol);
    if (!text)
        return &NOT_MANGLED;
    size_t length = strlen(text),
           bare_length = speller->is_for_patterns ? strlen(text + length + 1) : 0;
    size_t size = length + 1 + (bare_length ? bare_length + 1 : 0);
    struct pk_demangled *form = pk_alloc(sizeof *form + size, 1);
    *form = (struct pk_demangled){(uint32_t)length, (uint32_t)bare_length};
    memcpy(form->text, text, size);
    free(text);
    return form;
}

/* Two threads may demangle one name at once. The first to finish fills the cache for both. */
static const struct pk_demangled *cached_form(const struct pk_speller *speller, pk_name name)
{
    assert(name < speller->cache_size);
    const struct pk_demangled *known = speller->cache[name];
    if (known)
        return known;
    const struct pk_demangled *form = demangle(speller, name);
    if (atomic_compare_exchange_strong(&speller->cache[name], &known, form))
        return form;
    free_form(form);
    return known;
}

struct pk_text pk_changed_spelling(const struct pk_speller *speller, pk_name name)
{
    const struct pk_demangled *form = speller->cache ? cached_form(speller, name) : &NOT_MANGLED;
    if (form == &NOT_MANGLED)
        return speller->hides_hashes && pk_name_is_hash(speller->names, name)
                   ? pk_text_of("?")
                   : pk_name_text(speller->names, name);
    if (speller->drops_return_types && form->bare_length)
        return (struct pk_text){form->text + form->length + 1, form->bare_length};
    return (struct pk_text){form->text, form->length};
}

/* Also escapes what a pattern would take for a separator. */
static void put_printable_name(struct pk_buffer *out, struct pk_text name)
{
    if (pk_put_if_plain(out, name, '@'))
        return;
    for (const char *at; (at = pk_text_find(name, " @"));
         name = pk_text_between(at + 2, pk_text_end(name))) {
        pk_put_escaped(out, pk_text_between(name.start, at));
        pk_put_string(out, " \\x40");
    }
    pk_put_escaped(out, name);
}

void pk_spell_name(struct pk_buffer *out, const struct pk_speller *speller, pk_name name)
{
    if (speller->printable)
        put_printable_name(out, pk_spelling(speller, name));
    else
        pk_put_text(out, pk_spelling(speller, name));
}

PK_INLINE void spell_step(struct pk_buffer *out, const struct pk_speller *speller, pk_loc site,
                          struct pk_text separator, pk_name name)
{
    struct pk_text text = pk_spelling(speller, name);
    char *at = pk_buffer_reserve(out, 1 + PK_MAX_LOC_BYTES + separator.length + text.length);
    *at = ':';
    at = pk_encode_short_text(pk_encode_loc(at + 1, site), separator);
    pk_buffer_commit(out, speller->printable ? at : pk_encode_text(at, text));
    if (speller->printable)
        put_printable_name(out, text);
}

void pk_spell_step(struct pk_buffer *out, const struct pk_speller *speller, pk_loc site,
                   const char *separator, pk_name name)
{
    spell_step(out, speller, site, pk_text_of(separator), name);
}

static void spell_frames(struct pk_buffer *out, const struct pk_speller *speller,
                         const struct pk_contexts *contexts, pk_context context)
{
    const struct pk_frame *frame = pk_context_frame(contexts, context);
    if (frame->parent == PK_NONE) {
        pk_spell_name(out, speller, frame->name);
        return;
    }
    spell_frames(out, speller, contexts, frame->parent);
    spell_step(out, speller, frame->site, pk_text_of(PK_FRAME_SEPARATOR), frame->name);
}

void pk_spell_context(struct pk_buffer *out, const struct pk_speller *speller,
                      const struct pk_contexts *contexts, pk_context context, bool in_brackets)
{
    if (in_brackets)
        pk_put_char(out, '[');
    spell_frames(out, speller, contexts, context);
    if (in_brackets)
        pk_put_char(out, ']');
}

struct pk_frame_text pk_next_frame_text(struct pk_text *rest)
{
    const char *end = pk_text_end(*rest);
    for (const char *at = rest->start; (at = pk_text_find(pk_text_between(at, end), " @")); at++) {
        struct pk_frame_text frame = {.name = pk_text_between(rest->start, at)};
        const char *next = at;
        frame.calls = pk_scan_literal(&next, end, PK_TARGET_SEPARATOR);
        frame.has_callee = frame.calls || pk_scan_literal(&next, end, PK_FRAME_SEPARATOR);
        frame.has_any_site = pk_text_ends_with(frame.name, ":*");
        frame.name.length -= frame.has_any_site ? strlen(":*") : 0;
        if (frame.has_callee && (frame.has_any_site || pk_split_loc(&frame.name, &frame.site))) {
            *rest = pk_text_between(next, end);
            return frame;
        }
    }
    struct pk_frame_text last = {.name = *rest};
    *rest = pk_text_between(end, end);
    return last;
}
