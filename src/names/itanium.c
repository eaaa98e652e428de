/* The functions are named after the rules of the grammar, in section 5.1 of the ABI. */
#include "names/itanium.h"

#include "names/name_reader.h"

struct symbol {
    struct pk_name_reader in;   /* first, so that each rule can get from it to the rest */
    struct pk_text class_name;  /* the last scope, after which a constructor is named */
    struct pk_buffer *untagged; /* optional: gets the symbol without its tags, up to COPIED */
    const char *copied;
};

static struct symbol *symbol_of(struct pk_name_reader *in)
{
    return (struct symbol *)in;
}

/*
 * OPERANDS has a letter for each: e for an expression, t for a type, E for any number of
 * expressions and then an "E", and A for the same with template arguments.
 */
static const struct operation {
    char code[3], operands[4];
    const char *spelling; /* NULL if no function can have this name */
} OPERATIONS[] = {
    {"cl", "E", "()"},   {"ix", "ee", "[]"},   {"aS", "ee", "="},      {"eq", "ee", "=="},
    {"ne", "ee", "!="},  {"lt", "ee", "<"},    {"gt", "ee", ">"},      {"le", "ee", "<="},
    {"ge", "ee", ">="},  {"ss", "ee", "<=>"},  {"de", "e", "*"},       {"pt", "ee", "->"},
    {"pp", "e", "++"},   {"mm", "e", "--"},    {"nt", "e", "!"},       {"aa", "ee", "&&"},
    {"oo", "ee", "||"},  {"ps", "e", "+"},     {"ng", "e", "-"},       {"ad", "e", "&"},
    {"co", "e", "~"},    {"pl", "ee", "+"},    {"mi", "ee", "-"},      {"ml", "ee", "*"},
    {"dv", "ee", "/"},   {"rm", "ee", "%"},    {"an", "ee", "&"},      {"or", "ee", "|"},
    {"eo", "ee", "^"},   {"ls", "ee", "<<"},   {"rs", "ee", ">>"},     {"pL", "ee", "+="},
    {"mI", "ee", "-="},  {"mL", "ee", "*="},   {"dV", "ee", "/="},     {"rM", "ee", "%="},
    {"aN", "ee", "&="},  {"oR", "ee", "|="},   {"eO", "ee", "^="},     {"lS", "ee", "<<="},
    {"rS", "ee", ">>="}, {"cm", "ee", ","},    {"pm", "ee", "->*"},    {"aw", "e", " co_await"},
    {"nw", "", " new"},  {"na", "", " new[]"}, {"dl", "e", " delete"}, {"da", "e", " delete[]"},
    {"qu", "eee", NULL}, {"cp", "E", NULL},    {"il", "E", NULL},      {"tl", "tE", NULL},
    {"dt", "ee", NULL},  {"ds", "ee", NULL},   {"dc", "te", NULL},     {"sc", "te", NULL},
    {"cc", "te", NULL},  {"rc", "te", NULL},   {"ti", "t", NULL},      {"st", "t", NULL},
    {"at", "t", NULL},   {"te", "e", NULL},    {"sz", "e", NULL},      {"az", "e", NULL},
    {"nx", "e", NULL},   {"sp", "e", NULL},    {"sZ", "e", NULL},      {"sP", "A", NULL},
    {"tw", "e", NULL},   {"tr", "", NULL},     {"gs", "e", NULL},      {"di", "ee", NULL},
    {"dx", "ee", NULL},  {"dX", "eee", NULL},  {"dn", "t", NULL},      {"sy", "ee", NULL},
};

static void name(struct pk_name_reader *in);
static void type(struct pk_name_reader *in);
static void expression(struct pk_name_reader *in);
static void argument(struct pk_name_reader *in);
static void operands(struct pk_name_reader *in, const char *kinds);

static bool starts_with_digit(const struct pk_name_reader *in)
{
    return pk_is_digit(pk_name_peek(in, 0));
}

static void skip_digits(struct pk_name_reader *in)
{
    while (starts_with_digit(in))
        in->at++;
}

static struct pk_text source_name(struct pk_name_reader *in)
{
    uint64_t length;
    if (!pk_scan_decimal(&in->at, in->end, &length))
        length = UINT64_MAX;
    return pk_name_bytes(in, length);
}

static const struct operation *operation(struct pk_name_reader *in)
{
    char first = pk_name_next(in), second = pk_name_next(in);
    for (size_t i = 0; i < PK_COUNT(OPERATIONS); i++)
        if (OPERATIONS[i].code[0] == first && OPERATIONS[i].code[1] == second)
            return &OPERATIONS[i];
    pk_name_fail(in);
    return OPERATIONS;
}

static void arguments(struct pk_name_reader *in)
{
    while (pk_name_has_more(in, "E"))
        argument(in);
}

static void optional_template_args(struct pk_name_reader *in)
{
    if (pk_name_take(in, "I"))
        pk_name_skip(in, arguments);
}

static void expressions(struct pk_name_reader *in, const char *closer)
{
    while (pk_name_has_more(in, closer))
        expression(in);
}

static void abi_tags(struct pk_name_reader *in)
{
    struct symbol *symbol = symbol_of(in);
    for (const char *tag = in->at; pk_name_take(in, "B"); tag = in->at) {
        source_name(in);
        if (symbol->untagged && !in->has_failed) {
            pk_put_text(symbol->untagged, pk_text_between(symbol->copied, tag));
            symbol->copied = in->at;
        }
    }
}

static void add_identifier(struct pk_name_reader *in, struct pk_text identifier)
{
    if (!in->out)
        return;
    symbol_of(in)->class_name = identifier;
    if (pk_text_starts_with(identifier, "_GLOBAL__N"))
        identifier = pk_text_of("(anonymous namespace)");
    pk_name_add(in, "", identifier);
}

static void operator_name(struct pk_name_reader *in)
{
    if (pk_name_take(in, "cv")) {
        pk_name_add_word(in, "operator");
        pk_name_skip(in, type);
    } else if (pk_name_take(in, "li")) {
        pk_name_add(in, "operator\"\" ", source_name(in));
    } else {
        const char *spelling = operation(in)->spelling;
        pk_name_add(in, "operator", pk_text_of(spelling ? spelling : ""));
    }
}

static void unqualified_name(struct pk_name_reader *in)
{
    while (pk_name_take(in, "WP") || pk_name_take(in, "W")) /* of a module, which is no scope */
        source_name(in);
    pk_name_take(in, "F"); /* a friend */
    pk_name_take(in, "L"); /* static */
    if (starts_with_digit(in)) {
        add_identifier(in, source_name(in));
    } else if (pk_name_take(in, "Ul")) {
        pk_name_add_word(in, "{lambda}");
        pk_name_skip(in, arguments);
        pk_name_skip_past(in, '_');
    } else if (pk_name_take(in, "Ut") || pk_name_take(in, "Ub")) {
        pk_name_add_word(in, "{unnamed}");
        pk_name_skip_past(in, '_');
    } else if (pk_name_take(in, "DC")) {
        pk_name_add_word(in, "{binding}");
        pk_name_skip(in, arguments);
    } else if (pk_name_take_any(in, "CD")) {
        pk_name_add(in, in->at[-1] == 'D' ? "~" : "", symbol_of(in)->class_name);
        bool is_inherited = pk_name_take(in, "I");
        pk_name_next(in);
        if (is_inherited)
            pk_name_skip(in, type);
    } else {
        operator_name(in);
    }
    abi_tags(in);
}

/* A function's own scopes come before all that they could repeat, so they only use these. */
static void substitution(struct pk_name_reader *in)
{
    static const char CODES[] = "tabsiod";
    static const char *const CLASSES[] = {NULL,
                                          "allocator",
                                          "basic_string",
                                          "basic_string",
                                          "basic_istream",
                                          "basic_ostream",
                                          "basic_iostream"};
    if (!pk_name_take_any(in, CODES)) {
        pk_name_skip_past(in, '_');
        return;
    }
    char code = in->at[-1];
    const char *class_name = CLASSES[strchr(CODES, code) - CODES];
    /* Demanglers print "std::string" and the like, but for constructors and destructors. */
    if (pk_is_one_of(code, "siod") && !pk_is_one_of(pk_name_peek(in, 0), "CD"))
        class_name += strlen("basic_");
    pk_name_add_word(in, "std");
    if (class_name)
        add_identifier(in, pk_text_of(class_name));
    abi_tags(in);
}

static void template_param(struct pk_name_reader *in)
{
    if (pk_name_take(in, "L"))
        pk_name_skip_past(in, '_');
    pk_name_skip_past(in, '_');
}

static void decltype_operand(struct pk_name_reader *in)
{
    expressions(in, "E");
}

static void nested_name(struct pk_name_reader *in)
{
    while (pk_name_take_any(in, "HrVKRO"))
        continue;
    while (pk_name_has_more(in, "E")) {
        if (pk_name_take(in, "S"))
            substitution(in);
        else if (pk_name_take(in, "I"))
            pk_name_skip(in, arguments);
        else if (pk_name_take(in, "T"))
            template_param(in);
        else if (pk_name_take(in, "Dt") || pk_name_take(in, "DT"))
            pk_name_skip(in, decltype_operand);
        else if (!pk_name_take(in, "M")) /* follows a member, whose initialiser has a lambda */
            unqualified_name(in);
    }
}

static void call_offset(struct pk_name_reader *in)
{
    if (pk_name_next(in) == 'v')
        pk_name_skip_past(in, '_');
    pk_name_skip_past(in, '_');
}

/* The start of an encoding. A thunk, a vtable or the like has the name of what it serves. */
static void entity(struct pk_name_reader *in)
{
    if (pk_name_take(in, "Tc")) {
        call_offset(in);
        call_offset(in);
    } else if (pk_name_take(in, "GT")) {
        pk_name_next(in);
    } else if (pk_name_take_any(in, "TG")) {
        if (pk_is_one_of(pk_name_peek(in, 0), "hv"))
            call_offset(in);
        else
            pk_name_next(in);
    }
    name(in);
}

static void local_name(struct pk_name_reader *in)
{
    entity(in);
    pk_name_skip(in, arguments);
    if (pk_name_peek(in, 0) == 'd' && !pk_is_one_of(pk_name_peek(in, 1), "aelvV"))
        pk_name_skip_past(in, '_'); /* in a default argument */
    if (!pk_name_take(in, "s"))     /* a string literal */
        name(in);
    if (pk_name_take(in, "__"))
        pk_name_skip_past(in, '_');
    else if (pk_name_peek(in, 0) == '_' && pk_is_digit(pk_name_peek(in, 1)))
        in->at += 2;
}

static void name(struct pk_name_reader *in)
{
    pk_name_descend(in);
    if (pk_name_take(in, "N")) {
        nested_name(in);
    } else if (pk_name_take(in, "Z")) {
        local_name(in);
    } else {
        bool has_more = pk_name_peek(in, 0) != 'S' || pk_name_peek(in, 1) == 't';
        if (pk_name_take(in, "S"))
            substitution(in);
        if (has_more)
            unqualified_name(in);
        optional_template_args(in);
    }
    in->depth--;
}

/* Of an array or a vector, or the width of an integer. */
static void dimension(struct pk_name_reader *in)
{
    skip_digits(in);
    expressions(in, "_");
}

/* What follows a "D". */
static void newer_type(struct pk_name_reader *in)
{
    char code = pk_name_next(in);
    if (pk_is_one_of(code, "tTO"))
        expressions(in, "E");
    else if (code == 'w')
        arguments(in);
    else if (pk_is_one_of(code, "kK"))
        name(in);
    else if (pk_is_one_of(code, "vBU"))
        dimension(in);
    else if (code == 'y')
        operands(in, "te");
    else if (code == 'F')
        skip_digits(in);
    if (pk_is_one_of(code, "FAR"))
        pk_name_next(in);
    else if (pk_is_one_of(code, "pvoOwxS"))
        type(in);
}

static void unqualified_type(struct pk_name_reader *in)
{
    char code = pk_name_peek(in, 0);
    if (code == 'u' || (code == 'U' && !pk_is_one_of(pk_name_peek(in, 1), "lt"))) {
        in->at++;
        pk_name_take(in, "a");
        source_name(in);
        optional_template_args(in);
        /* clang's pass_object_size follows its type, and may be the last thing in the list. */
        if (code == 'U' && pk_name_peek(in, 0) && !pk_is_one_of(pk_name_peek(in, 0), "E."))
            type(in);
    } else if (code >= 'a' && code <= 'z') {
        in->at++;
    } else if (pk_name_take(in, "FY") || pk_name_take(in, "F")) {
        arguments(in);
    } else if (pk_name_take(in, "A")) {
        dimension(in);
        type(in);
    } else if (pk_name_take(in, "M")) {
        type(in);
        type(in);
    } else if (pk_name_take(in, "D")) {
        newer_type(in);
    } else if (pk_name_take(in, "T") && !pk_name_take_any(in, "sue")) {
        template_param(in);
        optional_template_args(in);
    } else {
        name(in);
    }
}

static void type(struct pk_name_reader *in)
{
    pk_name_descend(in);
    while (pk_name_take_any(in, "PRKOVrCG"))
        continue;
    unqualified_type(in);
    in->depth--;
}

static void literal(struct pk_name_reader *in)
{
    if (pk_name_take(in, "_Z")) {
        entity(in);
        arguments(in);
    } else {
        type(in);
        pk_name_skip_past(in, 'E');
    }
}

/* One item of a list of template arguments or of parameters, with what may be said about them. */
static void argument(struct pk_name_reader *in)
{
    pk_name_descend(in);
    if (pk_name_take(in, "X"))
        expressions(in, "E");
    else if (pk_name_take(in, "L"))
        literal(in);
    else if (pk_is_one_of(pk_name_peek(in, 0), "RO") && pk_name_peek(in, 1) == 'E')
        in->at++; /* the & or && of a member function */
    else if (pk_name_take(in, "Q"))
        expression(in);
    else if (pk_name_take_any(in, "JI") || pk_name_take(in, "Tt"))
        arguments(in);
    else if (pk_name_take(in, "Tk") || pk_name_take(in, "Tn") ||
             !(pk_name_take(in, "Ty") || pk_name_take(in, "Tp")))
        type(in);
    in->depth--;
}

static bool starts_base_name(const struct pk_name_reader *in, size_t ahead)
{
    char first = pk_name_peek(in, ahead);
    return pk_is_digit(first) || (pk_is_one_of(first, "od") && pk_name_peek(in, ahead + 1) == 'n');
}

/* What follows "sr". Before version 11, GCC left out the "E" that ends a list of scopes. */
static void unresolved_name(struct pk_name_reader *in)
{
    if (!starts_with_digit(in)) {
        type(in);
        expression(in);
        return;
    }
    while (starts_with_digit(in))
        expression(in);
    if (pk_name_peek(in, 0) == 'E' && starts_base_name(in, 1)) {
        in->at++;
        expression(in);
    }
}

static void requirements(struct pk_name_reader *in)
{
    while (pk_name_has_more(in, "E")) {
        if (pk_name_take_any(in, "TR"))
            type(in);
        else if (pk_name_take_any(in, "XQ"))
            expression(in);
        else
            pk_name_expect(in, "N");
    }
}

/* What follows an "f": a parameter of the function, or a fold over a pack. */
static void parameter_or_fold(struct pk_name_reader *in)
{
    char code = pk_name_next(in);
    if (code == 'p' || starts_with_digit(in)) {
        if (!pk_name_take(in, "T"))
            pk_name_skip_past(in, '_');
        return;
    }
    operation(in);
    expression(in);
    if (pk_is_one_of(code, "LR"))
        expression(in);
}

static void operands(struct pk_name_reader *in, const char *kinds)
{
    for (; *kinds; kinds++) {
        if (*kinds == 'e')
            expression(in);
        else if (*kinds == 't')
            type(in);
        else if (*kinds == 'E')
            expressions(in, "E");
        else
            arguments(in);
    }
}

/* The expressions that start with two letters, but whose operands need more than OPERATIONS. */
static bool irregular_operation(struct pk_name_reader *in)
{
    if (pk_name_take(in, "sr")) {
        unresolved_name(in);
    } else if (pk_name_take(in, "on")) {
        operator_name(in);
        optional_template_args(in);
    } else if (pk_name_take(in, "cv")) {
        type(in);
        operands(in, pk_name_take(in, "_") ? "E" : "e");
    } else if (pk_name_take(in, "nw") || pk_name_take(in, "na")) {
        expressions(in, "_");
        type(in);
        if (!pk_name_take(in, "pi"))
            pk_name_take(in, "il");
        expressions(in, "E");
    } else if (pk_name_take(in, "so") || pk_name_take(in, "mc")) {
        operands(in, "te");
        pk_name_skip_past(in, 'E');
    } else if (pk_name_take(in, "rQ")) {
        while (pk_name_has_more(in, "_"))
            type(in);
        requirements(in);
    } else if (pk_name_take(in, "rq")) {
        requirements(in);
    } else {
        return false;
    }
    return true;
}

static void expression(struct pk_name_reader *in)
{
    pk_name_descend(in);
    if (pk_name_take(in, "L")) {
        literal(in);
    } else if (pk_name_take(in, "f")) {
        parameter_or_fold(in);
    } else if (pk_name_take(in, "u")) {
        source_name(in);
        arguments(in);
    } else if (starts_with_digit(in) || pk_is_one_of(pk_name_peek(in, 0), "TNS")) {
        type(in);
    } else if (pk_name_take(in, "pp_") || pk_name_take(in, "mm_")) {
        expression(in);
    } else if (!irregular_operation(in)) {
        const char *kinds = operation(in)->operands;
        operands(in, in->has_failed ? "" : kinds);
    }
    in->depth--;
}

void pk_put_itanium_name(struct pk_buffer *out, struct pk_text symbol, size_t enough)
{
    struct symbol reading = {pk_name_reader_of(symbol, out, enough), .class_name = pk_text_of("")};
    pk_name_expect(&reading.in, "_Z");
    entity(&reading.in);
}

static bool may_have_abi_tag(struct pk_text symbol)
{
    const char *end = pk_text_end(symbol);
    for (const char *at = symbol.start; (at = memchr(at, 'B', (size_t)(end - at))) && ++at < end;)
        if (pk_is_digit(*at))
            return true;
    return false;
}

void pk_put_without_abi_tags(struct pk_buffer *out, struct pk_text symbol)
{
    struct symbol reading = {pk_name_reader_of(symbol, NULL, 0), pk_text_of(""), out, symbol.start};
    if (may_have_abi_tag(symbol) && pk_name_take(&reading.in, "_Z")) {
        entity(&reading.in);
        arguments(&reading.in); /* which fails at the end, for want of an "E" */
    }
    pk_put_text(out, pk_text_between(reading.copied, pk_text_end(symbol)));
}
