/* The newer mangling is "v0" in the rustc book, whose rules give the functions their names. */
#include "names/rust.h"

#include "base/hex.h"
#include "names/name_reader.h"

/* A legacy name ends in "17h", a hash of sixteen hexadecimal digits, and "E". */
enum { HASH_DIGITS = 16, LEGACY_TAIL = 3 + HASH_DIGITS + 1 };

struct symbol {
    struct pk_name_reader in; /* first, so that each rule can get from it to the rest */
    const char *origin;       /* from which back-references count */
};

static void path(struct pk_name_reader *in);
static void type(struct pk_name_reader *in);

static uint64_t base_62_number(struct pk_name_reader *in)
{
    static const char DIGITS[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (pk_name_take(in, "_"))
        return 0;
    uint64_t value = 0;
    while (pk_name_take_any(in, DIGITS))
        value = value * 62 + (uint64_t)(strchr(DIGITS, in->at[-1]) - DIGITS);
    pk_name_expect(in, "_");
    return value + 1;
}

/* A disambiguator, a binder or a lifetime, by its TAG. */
static void optional_number(struct pk_name_reader *in, const char *tag)
{
    if (pk_name_take(in, tag))
        pk_name_skip_past(in, '_');
}

static struct pk_text identifier(struct pk_name_reader *in)
{
    optional_number(in, "s");
    pk_name_take(in, "u");
    uint64_t length = 0;
    if (!pk_name_take(in, "0") && !pk_scan_decimal(&in->at, in->end, &length))
        pk_name_fail(in);
    pk_name_take(in, "_");
    return pk_name_bytes(in, length);
}

/* What follows a "B". Returns the place that it refers to. */
static const char *backref(struct pk_name_reader *in)
{
    const char *origin = ((struct symbol *)in)->origin;
    uint64_t limit = (uint64_t)(in->at - 1 - origin), offset = base_62_number(in);
    if (offset >= limit)
        pk_name_fail(in);
    return in->has_failed ? in->end : origin + offset;
}

/* Reads a path that has been passed already. */
static void path_at(struct pk_name_reader *in, const char *start)
{
    const char *next = in->at;
    if (in->has_failed)
        return;
    in->at = start;
    path(in);
    in->at = in->has_failed ? in->end : next;
}

static void constant(struct pk_name_reader *in)
{
    pk_name_descend(in);
    char tag = pk_name_next(in), shape = tag;
    if (tag == 'V') {
        path(in);
        shape = pk_name_next(in);
    }
    if (pk_is_one_of(shape, "ATS")) {
        while (pk_name_has_more(in, "E")) {
            if (shape == 'S')
                identifier(in);
            constant(in);
        }
    } else if (pk_is_one_of(tag, "RQ")) {
        constant(in);
    } else if (!pk_is_one_of(tag, "pV")) {
        pk_name_skip_past(in, '_');
    }
    in->depth--;
}

static void generic_arg(struct pk_name_reader *in)
{
    if (pk_name_take(in, "L"))
        pk_name_skip_past(in, '_');
    else if (pk_name_take(in, "K"))
        constant(in);
    else
        type(in);
}

static void generic_args(struct pk_name_reader *in)
{
    while (pk_name_has_more(in, "E"))
        generic_arg(in);
}

static void fn_sig(struct pk_name_reader *in)
{
    optional_number(in, "G");
    pk_name_take(in, "U");
    if (pk_name_take(in, "K") && !pk_name_take(in, "C"))
        identifier(in);
    generic_args(in);
    type(in);
}

static void dyn_bounds(struct pk_name_reader *in)
{
    optional_number(in, "G");
    while (pk_name_has_more(in, "E")) {
        path(in);
        while (pk_name_take(in, "p")) {
            identifier(in);
            generic_arg(in);
        }
    }
    optional_number(in, "L");
}

/* Types are only skipped, so their back-references are not followed. */
static void type(struct pk_name_reader *in)
{
    pk_name_descend(in);
    char tag = pk_name_peek(in, 0);
    if (tag >= 'a' && tag <= 'z') {
        in->at++;
    } else if (pk_name_take_any(in, "RQPOSA")) {
        optional_number(in, "L");
        type(in);
        if (tag == 'A')
            constant(in);
    } else if (pk_name_take(in, "T")) {
        generic_args(in);
    } else if (pk_name_take(in, "F")) {
        fn_sig(in);
    } else if (pk_name_take(in, "D")) {
        dyn_bounds(in);
    } else {
        path(in);
    }
    in->depth--;
}

static bool starts_path(const struct pk_name_reader *in)
{
    struct symbol ahead = *(const struct symbol *)in;
    if (pk_name_take(&ahead.in, "B"))
        ahead.in.at = backref(&ahead.in);
    return pk_is_one_of(pk_name_peek(&ahead.in, 0), "CNIMXY");
}

/* What follows the TAG of an inherent impl, M, a trait's impl, X, or a trait's own method, Y. */
static void impl(struct pk_name_reader *in, char tag)
{
    if (tag != 'Y')
        optional_number(in, "s");
    const char *module = in->at;
    if (tag != 'Y')
        pk_name_skip(in, path);
    /* Only one of the three paths is added, so back-references cannot multiply the work. */
    bool is_in_type = in->out && starts_path(in);
    if (is_in_type)
        path(in);
    else
        pk_name_skip(in, type);
    if (tag == 'Y')
        module = in->at;
    if (tag != 'M')
        pk_name_skip(in, path);
    if (!is_in_type && in->out)
        path_at(in, module);
}

static void path(struct pk_name_reader *in)
{
    pk_name_descend(in);
    char tag = pk_name_next(in);
    if (tag == 'C') {
        pk_name_add(in, "", identifier(in));
    } else if (tag == 'N') {
        char space = pk_name_next(in);
        path(in);
        struct pk_text own = identifier(in);
        if (space < 'a')
            pk_name_add_word(in, space == 'C' ? "{closure}" : "{shim}");
        else if (own.length)
            pk_name_add(in, "", own);
    } else if (tag == 'I') {
        path(in);
        pk_name_skip(in, generic_args);
    } else if (pk_is_one_of(tag, "MXY")) {
        impl(in, tag);
    } else if (tag == 'B' && in->out) {
        path_at(in, backref(in));
    } else if (tag == 'B') {
        pk_name_skip_past(in, '_');
    } else {
        pk_name_fail(in);
    }
    in->depth--;
}

/* The path that TEXT starts with, as in "a..B$LT$T$GT$". */
static struct pk_text legacy_path(struct pk_text text)
{
    const char *escape = memchr(text.start, '$', text.length);
    return escape ? pk_text_between(text.start, escape) : text;
}

/* A legacy name does not tell the module of an impl, so the trait takes its place. */
static struct pk_text legacy_impl(struct pk_text text)
{
    static const char AS[] = "$u20$as$u20$";
    struct pk_text owner = legacy_path(text);
    const char *as = pk_text_find(text, AS);
    if (as && !pk_text_find(owner, ".."))
        owner = legacy_path(pk_text_between(as + strlen(AS), pk_text_end(text)));
    return owner;
}

static void legacy_name(struct pk_name_reader *in)
{
    in->end -= LEGACY_TAIL;
    for (uint64_t length; pk_scan_decimal(&in->at, in->end, &length);) {
        struct pk_name_reader part = pk_name_reader_of(pk_name_bytes(in, length), NULL, 0);
        bool is_impl = pk_name_take(&part, "_$LT$");
        struct pk_text rest = pk_text_between(part.at, part.end);
        if (pk_text_starts_with(rest, "_$u7b$")) {
            pk_name_add_word(in, "{closure}");
        } else if (!(is_impl && pk_text_starts_with(rest, "impl$"))) {
            rest = is_impl ? legacy_impl(rest) : legacy_path(rest);
            for (struct pk_text word; pk_text_next_field(&rest, '.', &word);)
                if (word.length)
                    pk_name_add(in, "", word);
        }
    }
}

bool pk_is_legacy_rust(struct pk_text name)
{
    if (name.length < strlen("_ZN") + LEGACY_TAIL || !pk_text_starts_with(name, "_ZN") ||
        !pk_text_ends_with(name, "E"))
        return false;
    const char *at = pk_text_end(name) - LEGACY_TAIL;
    uint64_t hash;
    return pk_scan_literal(&at, pk_text_end(name), "17h") &&
           pk_text_to_hex((struct pk_text){at, HASH_DIGITS}, &hash);
}

void pk_put_rust_name(struct pk_buffer *out, struct pk_text name, size_t enough)
{
    struct symbol symbol = {pk_name_reader_of(name, out, enough), name.start + strlen("_R")};
    if (pk_name_take(&symbol.in, "_R"))
        path(&symbol.in);
    else if (pk_name_take(&symbol.in, "_ZN"))
        legacy_name(&symbol.in);
}
