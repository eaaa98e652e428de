#include "names/short_name.h"

#include <ctype.h>

#include "names/canonical.h"
#include "names/demangle.h"

/* Moves past the first of the NULL-terminated WORDS that comes next, if any does. */
static bool scan_any(const char **at, const char *end, const char *const *words)
{
    while (*words && (*at == end || **at != **words || !pk_scan_literal(at, end, *words)))
        words++;
    return *words;
}

/* Moves past the keyword "operator", and past its symbol if that could be taken for a bracket. */
static bool scan_operator(const char **at, const char *end)
{
    static const char *const symbols[] = {
        "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "()", "<", ">", NULL};
    const char *next = *at;
    if (!pk_scan_literal(&next, end, "operator") ||
        (next < end && (isalnum((unsigned char)*next) || *next == '_')))
        return false;
    scan_any(&next, end, symbols);
    *at = next;
    return true;
}

static const char *skip_parentheses(const char *at, const char *end)
{
    size_t depth = 0;
    do {
        depth += *at == '(';
        depth -= *at++ == ')';
    } while (depth && at < end);
    return at;
}

/* Template arguments may hold expressions and arrows, whose angles are no brackets. */
static const char *skip_angles(const char *at, const char *end)
{
    static const char *const arrows[] = {"->", " .>", NULL};
    static const char *const comparisons[] = {"<(", "<<(", "<=(", ">=(", ">>(", NULL};
    size_t depth = 0;
    do {
        if (*at == '(') {
            at = skip_parentheses(at, end);
            if (scan_any(&at, end, comparisons))
                at--;
        } else if (!pk_is_one_of(*at, "o- ") ||
                   (!scan_operator(&at, end) && !scan_any(&at, end, arrows))) {
            depth += *at == '<';
            depth -= *at++ == '>';
        }
    } while (depth && at < end);
    return at;
}

/*
 * Copies a group in brackets, without the scopes and arguments of the types in it. So Rust's
 * "<a::Vec<T> as b::Drop>" becomes "<Vec as Drop>".
 */
static void put_bare_types(struct pk_buffer *out, const char *at, const char *end)
{
    pk_put_char(out, *at++);
    size_t word = out->size;
    while (at < end) {
        if (*at == '<') {
            at = skip_angles(at, end);
        } else if (pk_scan_literal(&at, end, "::") ||
                   pk_scan_literal(&at, end, "(anonymous namespace)")) {
            out->size = word;
        } else {
            pk_put_char(out, *at);
            word = isalnum((unsigned char)*at) || *at == '_' ? word : out->size;
            at++;
        }
    }
}

/* Whether Rust's "::<" of generic arguments comes next. */
static bool starts_turbofish(struct pk_text text)
{
    return pk_text_starts_with(text, "::<") && !pk_text_starts_with(text, "::<impl ");
}

/* Copies a group in angles without generic arguments, which follow a name. Other angles stay. */
static void put_type_paths(struct pk_buffer *out, const char *at, const char *end)
{
    pk_put_char(out, *at++);
    while (at < end) {
        struct pk_text rest = pk_text_between(at, end);
        bool follows_name = isalnum((unsigned char)at[-1]) || at[-1] == '_';
        if ((*at == '<' && follows_name) || starts_turbofish(rest))
            at = skip_angles(pk_text_find(rest, "<"), end);
        else
            pk_put_char(out, *at++);
    }
}

/* Moves past parameters, template arguments or a tag, if one comes next. */
static bool skip_decoration(const char **at, const char *end)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &", NULL};
    static const char *const tags[] = {"[abi:", " [clone ", NULL};
    struct pk_text rest = pk_text_between(*at, end);
    if (**at == '(') {
        *at = skip_parentheses(*at, end);
        while (scan_any(at, end, qualifiers))
            continue;
    } else if (**at == '<' || pk_text_starts_with(rest, " <") || starts_turbofish(rest)) {
        *at = skip_angles(pk_text_find(rest, "<"), end);
    } else if (scan_any(at, end, tags)) {
        const char *close = pk_text_find(rest, "]");
        *at = close ? close + 1 : end;
    }
    return *at > rest.start;
}

/* Copies the scope that starts at AT, and returns where it ends. */
static const char *put_scope(struct pk_short_name *name, const char *at, const char *end)
{
    struct pk_buffer *out = &name->text;
    const char *start = at;
    bool names_a_type = false; /* as "operator std::string" does, with scopes of its own */
    if (*at == '<') {
        at = skip_angles(at, end);
        if (name->keeps_rust_paths)
            put_type_paths(out, start, at);
        else
            put_bare_types(out, start, at);
    } else if (pk_scan_literal(&at, end, "(anonymous namespace)") || scan_operator(&at, end)) {
        pk_put_text(out, pk_text_between(start, at));
        names_a_type = at < end && *at == ' ';
    }
    while (at < end) {
        names_a_type &= *at != '(';
        if (skip_decoration(&at, end))
            continue;
        if (!names_a_type && pk_text_starts_with(pk_text_between(at, end), "::"))
            break;
        pk_put_char(out, *at++);
    }
    return at;
}

/* GCC and Rust spell a lambda in braces, and clang numbers it. */
static bool is_lambda(struct pk_text scope)
{
    return pk_text_starts_with(scope, "{") || pk_text_starts_with(scope, "$_");
}

static void begin(struct pk_short_name *name)
{
    name->text.size = name->starts.count = 0;
    *pk_vector_add(&name->starts) = 0;
}

void pk_shorten_demangled(struct pk_short_name *name, struct pk_text demangled)
{
    begin(name);
    const char *at = demangled.start, *end = pk_text_end(demangled);
    for (bool follows_lambda = false; at < end;) {
        bool starts_lambda = is_lambda(pk_text_between(at, end));
        if (name->text.size && !starts_lambda && !follows_lambda)
            *pk_vector_add(&name->starts) = name->text.size;
        follows_lambda = starts_lambda;
        at = put_scope(name, at, end);
        if (pk_scan_literal(&at, end, "::"))
            pk_put_string(&name->text, "::");
    }
}

void pk_shorten(struct pk_short_name *name, struct pk_text symbol)
{
    char *demangled = pk_demangle_without_signature(symbol.start);
    if (demangled) {
        pk_shorten_demangled(name, pk_text_of(demangled));
    } else {
        begin(name);
        pk_put_text(&name->text, pk_name_without_suffix(symbol));
    }
    free(demangled);
}

void pk_put_short_parameters(struct pk_buffer *out, struct pk_text symbol)
{
    char *name = pk_demangle_without_signature(symbol.start), *whole = pk_demangle(symbol.start);
    for (const char *at = whole; name && at && *name && (at = strstr(at, name));) {
        at += strlen(name);
        if (*at == '(') {
            put_bare_types(out, at, skip_parentheses(at, at + strlen(at)));
            break;
        }
    }
    free(name);
    free(whole);
}

void pk_short_name_fini(struct pk_short_name *name)
{
    pk_buffer_fini(&name->text);
    pk_vector_fini(&name->starts);
}

struct pk_text pk_short_name_within(const struct pk_short_name *name, size_t room)
{
    struct pk_text text = pk_buffer_text(&name->text);
    size_t first = 0;
    while (first + 1 < name->starts.count && text.length - name->starts.items[first] > room)
        first++;
    return pk_text_between(text.start + name->starts.items[first], pk_text_end(text));
}
