/*
 * The page has room for only so much. It gets the heaviest functions for its table, and then the
 * widest frames with their functions, until the room is used up. page/model.js describes the data.
 */
#include "sampleprof/export/flame.h"

#include "base/escape.h"
#include "base/parallel.h"
#include "names/short_name.h"
#include "report/quoting.h"
#include "sampleprof/query/function_counts.h"

enum {
    ROOM_BYTES = 4000000,
    TABLE_FIRST_BYTES = ROOM_BYTES / 4,
    MAX_TEXT_BYTES = 16000,
};

static const unsigned char PAGE_HTML[] = {
#include "sampleprof/export/page/page.html.inc"
    0};
static const unsigned char PAGE_CSS[] = {
#include "sampleprof/export/page/page.css.inc"
    0};
/* Each script may use those before it as it loads, so they are not sorted. */
/* clang-format off */
static const unsigned char PAGE_JS[] = {
#include "sampleprof/export/page/model.js.inc"
#include "sampleprof/export/page/words.js.inc"
#include "sampleprof/export/page/graph.js.inc"
#include "sampleprof/export/page/search.js.inc"
#include "sampleprof/export/page/table.js.inc"
#include "sampleprof/export/page/page.js.inc"
    0};
/* clang-format on */

/* One thread's memory for making the rows of functions. */
struct scribe {
    struct pk_buffer row, printable, quoted;
    struct pk_short_name short_name, with_paths;
    struct pk_arena arena;
    PK_CACHE_LINE_GAP;
};

struct page {
    const struct pk_stack_tree *stacks;
    struct pk_speller demangler;
    struct pk_function_counts *functions; /* by name */
    uint32_t *row_numbers; /* by name: its place in the page's list, from 1; else 0 */
    size_t function_count, row_count;
    bool *drawn; /* by node */
    size_t drawn_count;
    double widest_omitted;

    struct pk_buffer rows;    /* the JSON of the listed functions */
    struct pk_text *prepared; /* by name: its row, if that has been made */
    struct scribe *scribes;   /* by worker */
};

/* TEXT as a JSON string with no "<" in it, which could end the script element. */
static void put_inert(struct pk_buffer *out, struct scribe *scribe, struct pk_text text)
{
    scribe->printable.size = scribe->quoted.size = 0;
    size_t length = PK_MIN(text.length, (size_t)MAX_TEXT_BYTES);
    while (length && length < text.length && (text.start[length] & 0xc0) == 0x80)
        length--;
    pk_put_printable(&scribe->printable, (struct pk_text){text.start, length});
    if (length < text.length)
        pk_put_string(&scribe->printable, "\u2026");
    pk_put_json_string(&scribe->quoted, pk_buffer_text(&scribe->printable));
    const char *at = pk_buffer_string(&scribe->quoted);
    for (const char *angle; (angle = strchr(at, '<')); at = angle + 1) {
        pk_put_text(out, pk_text_between(at, angle));
        pk_put_string(out, "\\u003c");
    }
    pk_put_string(out, at);
}

static void put_counts(struct pk_buffer *out, const struct page *page, const uint64_t *self,
                       const uint64_t *inclusive)
{
    for (int side = PK_NEW; side >= (page->stacks->has_old ? PK_OLD : PK_NEW); side--) {
        pk_put_char(out, ',');
        pk_put_decimal(out, self[side]);
        pk_put_char(out, ',');
        pk_put_decimal(out, inclusive[side]);
    }
}

/* TEXT, or nothing if it would repeat KNOWN. */
static struct pk_text unless(struct pk_text text, struct pk_text known)
{
    return pk_text_equal(text, known) ? pk_text_of("") : text;
}

static struct pk_text former_symbol(const struct pk_stack_tree *stacks, pk_name name)
{
    if (!stacks->former_names || stacks->former_names[name] == PK_NONE)
        return pk_text_of("");
    return pk_name_text(stacks->names, stacks->former_names[name]);
}

static void make_row(const struct page *page, struct scribe *scribe, pk_name name)
{
    struct pk_buffer *row = &scribe->row;
    row->size = 0;
    struct pk_text symbol = pk_name_text(page->stacks->names, name);
    struct pk_text shown = pk_spelling(&page->demangler, name);
    pk_shorten(&scribe->short_name, symbol);
    struct pk_text own = pk_own_name(&scribe->short_name);
    struct pk_text scopes = pk_name_scopes(&scribe->short_name);
    struct pk_text full_scopes = scopes;
    if (pk_text_find(scopes, "<")) {
        pk_shorten(&scribe->with_paths, symbol);
        full_scopes = pk_name_scopes(&scribe->with_paths);
    }
    const struct pk_text texts[] = {own,
                                    scopes,
                                    unless(full_scopes, scopes),
                                    unless(shown, own),
                                    unless(symbol, shown),
                                    former_symbol(page->stacks, name)};
    for (size_t i = 0; i < PK_COUNT(texts); i++) {
        pk_put_char(row, i ? ',' : '[');
        put_inert(row, scribe, texts[i]);
    }
    put_counts(row, page, page->functions[name].self, page->functions[name].inclusive);
    pk_put_char(row, ']');
    page->prepared[name] =
        (struct pk_text){pk_arena_string(&scribe->arena, row->data, row->size), row->size};
}

/* Names or nodes, in the order in which the page takes them. */
struct queue {
    const struct pk_sort_key *next, *end;
    bool has_nodes;
};

static pk_name name_of(const struct page *page, struct queue queue)
{
    return queue.has_nodes ? page->stacks->nodes.items[queue.next->index].name
                           : (pk_name)queue.next->index;
}

enum { ROWS_AT_ONCE = 256, ROWS_PER_BATCH = 8 };

struct preparation {
    const struct page *page;
    pk_name names[ROWS_AT_ONCE];
};

static void make_rows(void *context, size_t first, size_t end, unsigned worker)
{
    const struct preparation *preparation = context;
    for (size_t i = first; i < end; i++)
        make_row(preparation->page, &preparation->page->scribes[worker], preparation->names[i]);
}

/* Demangling is slow, and only the rows tell when the room ends. So threads make some ahead. */
static void prepare_rows(const struct page *page, struct queue queue)
{
    struct preparation preparation = {.page = page};
    size_t count = 0;
    for (; queue.next < queue.end && count < ROWS_AT_ONCE; queue.next++) {
        pk_name name = name_of(page, queue);
        if (!page->prepared[name].start) {
            page->prepared[name].start = "";
            preparation.names[count++] = name;
        }
    }
    pk_parallel_ranges(page->stacks->threads, count, ROWS_PER_BATCH, make_rows, &preparation);
}

/* Lists the function that is next in QUEUE, unless it is listed. */
static void list_function(struct page *page, struct queue queue)
{
    pk_name name = name_of(page, queue);
    if (page->row_numbers[name])
        return;
    if (!page->prepared[name].start)
        prepare_rows(page, queue);
    if (page->row_count)
        pk_put_string(&page->rows, ",\n");
    pk_put_text(&page->rows, page->prepared[name]);
    page->row_numbers[name] = (uint32_t)++page->row_count;
}

static void put_frame(struct pk_buffer *out, const struct page *page,
                      const struct pk_tree_frame *node)
{
    pk_put_char(out, ',');
    pk_put_decimal(out, node->depth + 1);
    pk_put_char(out, ',');
    pk_put_decimal(out, page->row_numbers[node->name] - 1);
    put_counts(out, page, node->self, node->inclusive);
}

/* The larger of the two shares. */
static double width_of(const struct page *page, const uint64_t *counts)
{
    double before = pk_share(counts[PK_OLD], page->stacks->line_counts[PK_OLD]);
    double after = pk_share(counts[PK_NEW], page->stacks->line_counts[PK_NEW]);
    return PK_MAX(before, after);
}

/* Sorts the widest first, and equals by INDEX; so a frame follows its caller. */
static struct pk_sort_key widest_first(double width, size_t index)
{
    return (struct pk_sort_key){~(uint64_t)(width * 0x1p63), .index = (uint32_t)index};
}

/* Lists functions, the heaviest first, while the page has fewer than BYTES. */
static void choose_functions(struct page *page, size_t bytes)
{
    size_t name_count = pk_names_count(page->stacks->names), count = 0;
    struct pk_sort_key *order = pk_alloc(name_count, sizeof *order);
    for (size_t name = 0; name < name_count; name++) {
        double width = width_of(page, page->functions[name].inclusive);
        if (width > 0)
            order[count++] = widest_first(width, name);
    }
    pk_sort_keys(order, count);
    for (size_t i = 0; i < count && page->rows.size < bytes; i++)
        list_function(page, (struct queue){order + i, order + count, false});
    page->function_count = count;
    free(order);
}

static void choose_frames(struct page *page, size_t bytes)
{
    const struct pk_tree_frame *nodes = page->stacks->nodes.items;
    size_t count = page->stacks->nodes.count;
    struct pk_sort_key *order = pk_alloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = widest_first(width_of(page, nodes[i].inclusive), i);
    pk_sort_keys(order, count);

    struct pk_buffer frames = {0}; /* only to be measured: the page has them in another order */
    while (page->drawn_count < count && page->rows.size + frames.size < bytes) {
        list_function(page, (struct queue){order + page->drawn_count, order + count, true});
        uint32_t node = order[page->drawn_count++].index;
        page->drawn[node] = true;
        put_frame(&frames, page, &nodes[node]);
    }
    if (page->drawn_count < count)
        page->widest_omitted = width_of(page, nodes[order[page->drawn_count].index].inclusive);
    pk_buffer_fini(&frames);
    free(order);
}

static void put_data(struct pk_buffer *out, struct page *page)
{
    const struct pk_stack_tree *stacks = page->stacks;
    pk_put_string(out, "{\"paths\":[");
    put_inert(out, page->scribes, pk_text_of(stacks->paths[PK_NEW]));
    if (stacks->has_old) {
        pk_put_char(out, ',');
        put_inert(out, page->scribes, pk_text_of(stacks->paths[PK_OLD]));
    }
    pk_put_format(out,
                  "],\"omittedFrames\":%zu,\"widestOmitted\":%g,\"unlistedFunctions\":%zu,\n"
                  "\"functions\":[",
                  stacks->nodes.count - page->drawn_count, page->widest_omitted,
                  page->function_count - page->row_count);
    pk_put_text(out, pk_buffer_text(&page->rows));
    pk_put_string(out, "],\n\"frames\":[0,-1");
    put_counts(out, page, (uint64_t[PK_SIDES]){0}, stacks->line_counts);
    for (size_t i = 0; i < stacks->nodes.count; i++)
        if (page->drawn[i])
            put_frame(out, page, &stacks->nodes.items[i]);
    pk_put_string(out, "]}");
}

/* Copies the page up to ELEMENT, which refers to another file, and moves past it. */
static void copy_up_to(struct pk_buffer *out, const char **rest, const char *element)
{
    const char *found = strstr(*rest, element);
    pk_put_text(out, pk_text_between(*rest, found));
    *rest = found + strlen(element);
}

static void put_page(struct pk_buffer *out, struct page *page)
{
    const char *rest = (const char *)PAGE_HTML;
    copy_up_to(out, &rest, "<link rel=\"stylesheet\" href=\"page.css\">");
    pk_put_format(out, "<style>\n%s</style>", (const char *)PAGE_CSS);
    copy_up_to(out, &rest, "<script src=\"page.js\"></script>");
    pk_put_string(out, "<script id=\"data\" type=\"application/json\">");
    put_data(out, page);
    pk_put_format(out, "</script>\n<script>\n%s</script>%s", (const char *)PAGE_JS, rest);
}

void pk_report_flame_graph(struct pk_output *output, const struct pk_stack_tree *stacks)
{
    struct page page = {.stacks = stacks,
                        .demangler = pk_speller_of(stacks->names, PK_DEMANGLED),
                        .prepared =
                            pk_alloc_zeroed(pk_names_count(stacks->names), sizeof *page.prepared),
                        .scribes = pk_alloc_zeroed(stacks->threads, sizeof *page.scribes)};
    for (unsigned i = 0; i < stacks->threads; i++)
        page.scribes[i].with_paths.keeps_rust_paths = true;
    page.functions = pk_function_counts_of(stacks);
    page.row_numbers = pk_alloc_zeroed(pk_names_count(stacks->names), sizeof *page.row_numbers);
    page.drawn = pk_alloc_zeroed(stacks->nodes.count, sizeof *page.drawn);
    choose_functions(&page, TABLE_FIRST_BYTES);
    choose_frames(&page, ROOM_BYTES);
    put_page(&output->buffer, &page);
    pk_buffer_fini(&page.rows);
    for (struct scribe *scribe = page.scribes; scribe < page.scribes + stacks->threads; scribe++) {
        pk_buffer_fini(&scribe->row);
        pk_buffer_fini(&scribe->printable);
        pk_buffer_fini(&scribe->quoted);
        pk_short_name_fini(&scribe->short_name);
        pk_short_name_fini(&scribe->with_paths);
        pk_arena_fini(&scribe->arena);
    }
    free(page.scribes);
    free(page.prepared);
    pk_speller_fini(&page.demangler);
    free(page.row_numbers);
    free(page.drawn);
    free(page.functions);
}
