#include "sampleprof/formats/losses.h"

struct noting {
    struct pk_ledger *ledger;
    const struct pk_writing *writing;
    struct pk_loss model; /* what all the losses of one output share */
    const char *lacks;    /* "cannot hold", or the like */
};

static void note(const struct noting *noting, enum pk_loss_kind kind, uint64_t count,
                 const char *unit, const char *what)
{
    struct pk_loss loss = noting->model;
    loss.kind = kind;
    loss.records = count;
    loss.unit = unit;
    pk_note_loss_of(noting->ledger, loss, "the %s format %s %s",
                    pk_format_name(noting->writing->options.encoding.format), noting->lacks, what);
}

static uint64_t count_used_names(const struct pk_writing *writing, size_t first, size_t end)
{
    uint64_t count = 0;
    for (size_t name = first; name < end; name++)
        count += writing->usage.roles[name] != 0;
    return count;
}

static void note_flags(const struct noting *noting)
{
    static const struct {
        unsigned flag;
        const char *what;
    } flags[] = {{PK_PARTIAL, "the partial flag"},
                 {PK_FS_DISCRIMINATORS, "the FS discriminator flag"},
                 {PK_PREINLINED, "the pre-inlined flag"},
                 {PK_PROBES, "the probe flag"},
                 {PK_HASHED_UNIQ, "the uniq suffix flag"}};
    struct pk_buffer list = {0};
    uint64_t count = 0;
    for (size_t i = 0; i < PK_COUNT(flags); i++)
        if (noting->writing->lost_flags & flags[i].flag)
            pk_put_format(&list, "%s%s", count++ ? " and " : "", flags[i].what);
    if (count)
        note(noting, PK_LOSS_FLAGS, count, "flag", pk_buffer_string(&list));
    pk_buffer_fini(&list);
}

/* What only extbinary gives to a compiler. */
static void note_headers(const struct noting *noting)
{
    const struct pk_writing *writing = noting->writing;
    note_flags(noting);
    size_t symbols = pk_names_count(&writing->profile->symbols);
    if (symbols)
        note(noting, PK_LOSS_SYMBOL_LIST, symbols, "name", "the symbol list");
}

static void note_hashes(const struct noting *noting)
{
    const struct pk_writing *writing = noting->writing;
    if (!(writing->lost_features & PK_HAS_HASHES))
        return;
    struct pk_loss loss = noting->model;
    loss.kind = PK_LOSS_MD5_NAMES;
    loss.is_asked &= writing->options.encoding.format == PK_TEXT;
    loss.unit = "name";
    loss.records = count_used_names(writing, 0, writing->profile->names.hash_count);
    pk_note_loss_of(noting->ledger, loss,
                    "in the %s format, a compiler takes an MD5 hash for a name of digits",
                    pk_format_name(writing->options.encoding.format));
}

/* profkit reads back all that text with comments has, so only a compiler can miss something. */
static void note_text_losses(struct noting *noting, enum pk_text_use use)
{
    const struct pk_write_options *options = &noting->writing->options;
    if (options->has_comments && (use == PK_TEXT_IN_PASSING || options->is_partial))
        return;
    noting->model.is_asked = use != PK_TEXT_BY_DEFAULT;
    noting->model.is_expected = use == PK_TEXT_IN_PASSING;
    noting->model.remedy = PK_NAME_THE_OUTPUT;
    if (options->has_comments)
        noting->lacks = "does not give a compiler";
    note_headers(noting);
    if (options->has_comments)
        note_hashes(noting);
}

static void note_extbinary_losses(struct noting *noting)
{
    const struct pk_writing *writing = noting->writing;
    const struct pk_profile *profile = writing->profile;
    bool is_asked = writing->options.use_md5;
    uint64_t spelt =
        is_asked || profile->flags & PK_MD5 || writing->usage.features & PK_HAS_HASHES
            ? count_used_names(writing, profile->names.hash_count, pk_names_count(&profile->names))
            : 0;
    if (spelt)
        pk_note_loss(noting->ledger,
                     (struct pk_loss){PK_LOSS_SPELLINGS, is_asked, .is_expected = is_asked,
                                      .unit = "name", .records = spelt, .file = noting->model.file,
                                      .cause = is_asked ? "--use-md5 asks for that"
                                                        : "an input has MD5 names"});
    /* clang takes the inlinees of a context from the contexts below it. */
    noting->model.is_asked = true;
    if (profile->flags & PK_CONTEXTS && writing->usage.features & PK_HAS_INLINEE_METADATA)
        note(noting, PK_LOSS_METADATA, 0, NULL,
             "the checksums and attributes of inlinees in a context profile");
}

/* What a reader of gcov will find, which recounts every total. */
struct recount {
    uint64_t total, changed;
    PK_CACHE_LINE_GAP;
};

static void recount_function(void *recounts, struct pk_visit *visit)
{
    struct recount *recount = (struct recount *)recounts + visit->worker;
    recount->changed += pk_body_recount_totals(pk_visited_body(visit), &(bool){false});
    pk_add_to(&recount->total, visit->body->total);
}

static void note_totals(const struct noting *noting)
{
    const struct pk_profile *profile = noting->writing->profile;
    struct recount recount = {0}, *parts = pk_alloc_zeroed(profile->threads, sizeof *parts);
    pk_profile_visit(profile, recount_function, parts);
    for (unsigned i = 0; i < profile->threads; i++) {
        recount.changed += parts[i].changed;
        pk_add_to(&recount.total, parts[i].total);
    }
    free(parts);
    struct pk_loss loss = {PK_LOSS_TOTALS, .is_asked = true, .records = recount.changed,
                           .file = noting->model.file};
    if (loss.records)
        pk_note_loss(noting->ledger,
                     pk_loss_between(loss, pk_profile_total(profile), recount.total));
}

/* Raw binary and gcov. GCC has no use for what its own format lacks, but LLVM has. */
static void note_plain_losses(struct noting *noting)
{
    const struct pk_writing *writing = noting->writing;
    noting->model.is_asked = pk_naming_of(writing->options.encoding) != PK_LLVM_NAMING;
    note_headers(noting);
    note_hashes(noting);
    if (writing->lost_features & PK_HAS_VTABLES)
        note(noting, PK_LOSS_METADATA, 0, NULL, "vtable counts");
    if (writing->lost_features & PK_HAS_ATTRIBUTES)
        note(noting, PK_LOSS_METADATA, 0, NULL, "attributes");
    if (writing->lost_features & PK_HAS_WIDE_DISCRIMINATORS)
        note(noting, PK_LOSS_METADATA, 0, NULL, "discriminator bits past 16");
    if (writing->options.encoding.format == PK_GCOV)
        note_totals(noting);
}

void pk_note_format_losses(struct pk_ledger *ledger, const struct pk_writing *writing,
                           const char *file, enum pk_text_use use)
{
    const struct pk_write_options *options = &writing->options;
    enum pk_format format = options->encoding.format;
    struct noting noting = {ledger, writing, {.file = file}, "cannot hold"};
    if (format == PK_TEXT)
        note_text_losses(&noting, use);
    else if (format == PK_EXTBINARY)
        note_extbinary_losses(&noting);
    else
        note_plain_losses(&noting);
    bool keeps_version = format == PK_TEXT ? options->has_comments
                                           : format == PK_GCOV && options->encoding.gcov_version ==
                                                                      options->inputs_gcov_version;
    if (options->is_partial && options->inputs_gcov_version && !keeps_version)
        pk_note_loss(ledger, (struct pk_loss){PK_LOSS_VERSION, .is_expected = true, .file = file});
}
