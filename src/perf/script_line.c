#include "perf/script_line.h"

#include "base/hex.h"

/* The columns that perf pads these fields to. */
enum { IP_COLUMNS = 16, PERIOD_COLUMNS = 10, COMM_COLUMNS = 16 };

/* The kernel's is -1. */
static bool scan_task(const char **at, const char *end, uint32_t *id)
{
    uint64_t value = PK_KERNEL_PID;
    if (!pk_scan_literal(at, end, "-1") && (!pk_scan_decimal(at, end, &value) || value > INT32_MAX))
        return false;
    *id = (uint32_t)value;
    return true;
}

static bool scan_task_pair(const char **at, const char *end, const char *separator, uint32_t *pid,
                           uint32_t *tid)
{
    return scan_task(at, end, pid) && pk_scan_literal(at, end, separator) &&
           scan_task(at, end, tid);
}

/* The "(file)" that ends TEXT. A path may hold brackets of its own, as "(deleted)" does. */
static struct pk_text trailing_path(struct pk_text text)
{
    text = pk_text_trim(text);
    size_t depth = 0;
    for (size_t i = text.length; pk_text_ends_with(text, ")") && i--;) {
        depth += text.start[i] == ')';
        if (text.start[i] != '(' || --depth)
            continue;
        bool is_path = (i == 0 || text.start[i - 1] == ' ') && strchr("/[", text.start[i + 1]);
        if (is_path)
            return pk_text_between(text.start + i + 1, pk_text_end(text) - 1);
        break;
    }
    return pk_text_of("");
}

bool pk_script_parse_frame(struct pk_text line, struct pk_script_address *frame)
{
    struct pk_text word;
    if (!pk_next_word(&line, &word) || !pk_text_to_hex(word, &frame->address))
        return false;
    frame->path = trailing_path(line);
    return true;
}

bool pk_script_is_inlined_frame(struct pk_text line)
{
    return pk_text_ends_with(line, " (inlined)");
}

static bool is_time(struct pk_text word)
{
    const char *at = word.start, *end = pk_text_end(word);
    uint64_t part;
    return pk_scan_decimal(&at, end, &part) && pk_scan_literal(&at, end, ".") &&
           pk_scan_decimal(&at, end, &part) && pk_scan_literal(&at, end, ":") && at == end;
}

static bool is_cpu(struct pk_text word)
{
    const char *at = word.start, *end = pk_text_end(word);
    uint64_t cpu;
    return pk_scan_literal(&at, end, "[") && pk_scan_decimal(&at, end, &cpu) &&
           pk_scan_literal(&at, end, "]") && at == end;
}

/*
 * The time in LINE, or NULL. Whatever comes before it is a thread's name, a task and a CPU. The
 * search is short, since most lines are long.
 */
static const char *find_time(struct pk_text line)
{
    enum { LAST_TIME_COLUMN = 64 };
    line.length = PK_MIN(line.length, (size_t)LAST_TIME_COLUMN);
    const char *found = NULL;
    for (const char *colon = line.start;
         (colon = memchr(colon, ':', (size_t)(pk_text_end(line) - colon))); colon++) {
        const char *start = colon;
        while (start > line.start && !pk_is_blank(start[-1]))
            start--;
        if (is_time(pk_text_between(start, colon + 1)))
            found = start;
    }
    return found;
}

bool pk_script_has_task_and_time(struct pk_text line)
{
    const char *time = find_time(line);
    struct pk_text before = pk_text_trim(pk_text_between(line.start, time ? time : line.start));
    return before.length &&
           (pk_is_digit(pk_text_end(before)[-1]) || pk_text_ends_with(before, "]"));
}

/* LINE without the thread's name, if a time shows where that has ended. */
static struct pk_text past_comm(struct pk_text line)
{
    const char *time = find_time(line);
    return time ? pk_text_between(time, pk_text_end(line)) : line;
}

const char *pk_script_find_branches(struct pk_text line)
{
    const char *end = pk_text_end(line);
    for (const char *at = past_comm(line).start;
         (at = pk_text_find(pk_text_between(at, end), "0x"));) {
        const char *start = at;
        uint64_t from;
        if (pk_scan_address(&at, end, &from) && (start == line.start || pk_is_blank(start[-1])) &&
            at < end && (*at == '/' || *at == '('))
            return start;
    }
    return end;
}

const char *pk_script_find_record(struct pk_text line)
{
    return pk_text_find(past_comm(line), "PERF_RECORD_");
}

/*
 * Whether WORD names the event. Without a time before it, a word of a thread's name may end in a
 * colon too, but only an event is followed by a padded address or by nothing.
 */
static bool is_event(struct pk_text word, struct pk_text rest, bool is_past_task)
{
    struct pk_text after = rest, next;
    uint64_t address;
    if (word.length < 2 || !pk_text_ends_with(word, ":"))
        return false;
    if (is_past_task || word.length >= COMM_COLUMNS || !pk_next_word(&after, &next))
        return true;
    return pk_text_to_hex(next, &address) &&
           (after.start - rest.start >= IP_COLUMNS || !pk_next_word(&after, &next));
}

/* Takes WORD, which fills COLUMNS with its padding, for the task if it can be one. */
static void consider_task(struct pk_script_head *head, struct pk_text word, size_t columns)
{
    const char *at = word.start, *end = pk_text_end(word);
    uint32_t id, tid;
    if (!scan_task(&at, end, &id))
        return;
    bool is_pair = pk_scan_literal(&at, end, "/") && scan_task(&at, end, &tid);
    if (at == end && (is_pair || (columns < PERIOD_COLUMNS && !head->is_pid))) {
        head->task = id;
        head->is_pid = is_pair;
        head->has_markers |= is_pair;
    }
}

struct pk_script_head pk_script_parse_head(struct pk_text text)
{
    struct pk_script_head head = {
        .task = PK_ANY_PID, .event = {"", 0}, .ip.address = PK_NO_ADDRESS};
    bool is_past_task = false;
    const char *previous = text.start, *time = find_time(text);
    for (struct pk_text rest = text, word; pk_next_word(&rest, &word); previous = rest.start) {
        size_t columns = (size_t)(rest.start - previous);
        uint64_t address;
        head.words++;
        if (time && word.start < time) {
            if (!is_cpu(word))
                head = (struct pk_script_head){
                    .task = PK_ANY_PID, .words = head.words, .event = head.event, .ip = head.ip};
            consider_task(&head, word, 0);
            continue;
        }
        if (pk_text_to_hex(word, &address)) {
            /* A program may be called "cc" or "dd", so the last candidate counts. */
            bool is_padded = columns >= IP_COLUMNS;
            if (is_padded || (!head.is_padded && !is_past_task) ||
                (head.event.length && head.ip.address == PK_NO_ADDRESS)) {
                head.ip.address = address;
                head.is_padded = is_padded;
            }
        } else if (!head.event.length && (word.start == time || is_cpu(word))) {
            head.ip.address = PK_NO_ADDRESS;
            head.is_padded = false;
            head.has_markers = is_past_task = true;
        } else if (!head.event.length && is_event(word, rest, is_past_task)) {
            head.event = (struct pk_text){word.start, word.length - 1};
            head.ip.address = PK_NO_ADDRESS;
            head.is_padded = false;
            head.has_markers = is_past_task = true;
        }
        if (!is_past_task && columns < IP_COLUMNS)
            consider_task(&head, word, columns);
    }
    head.ip.path = trailing_path(text);
    return head;
}

enum pk_branch_kind pk_script_branch_kind(struct pk_text name)
{
    static const struct {
        struct pk_text name;
        enum pk_branch_kind kind;
    } kinds[] = {
        {PK_LITERAL("COND"), PK_BRANCH_JUMP},      {PK_LITERAL("UNCOND"), PK_BRANCH_JUMP},
        {PK_LITERAL("RET"), PK_BRANCH_RETURN},     {PK_LITERAL("CALL"), PK_BRANCH_CALL},
        {PK_LITERAL("IND"), PK_BRANCH_JUMP},       {PK_LITERAL("IND_CALL"), PK_BRANCH_CALL},
        {PK_LITERAL("COND_CALL"), PK_BRANCH_CALL}, {PK_LITERAL("COND_RET"), PK_BRANCH_RETURN}};
    for (size_t i = 0; i < PK_COUNT(kinds); i++)
        if (pk_text_equal(name, kinds[i].name))
            return kinds[i].kind;
    return PK_BRANCH_UNKNOWN;
}

/* TEXT is " <BUILD ID>", or " MAJOR:MINOR INODE GENERATION", or empty. */
static void parse_file_identity(struct pk_text text, struct pk_mmap *mmap)
{
    const char *at = text.start, *end = pk_text_end(text);
    uint64_t major, minor;
    struct pk_inode inode;
    if (pk_scan_literal(&at, end, " <")) {
        mmap->build_id = pk_parse_recorded_id(pk_text_between(at, end));
    } else if (pk_scan_literal(&at, end, " ") && pk_scan_hex(&at, end, &major) &&
               pk_scan_literal(&at, end, ":") && pk_scan_hex(&at, end, &minor) &&
               pk_scan_literal(&at, end, " ") && pk_scan_decimal(&at, end, &inode.number) &&
               pk_scan_literal(&at, end, " ") && pk_scan_decimal(&at, end, &inode.generation)) {
        inode.device = minor << 32 | major;
        mmap->inode = inode;
    }
}

/* PID/TID: [START(SIZE) @ OFFSET [device inode generation | <build id>]]: PERMISSIONS PATH */
bool pk_script_parse_mmap(struct pk_text text, uint32_t *pid, uint32_t *tid, struct pk_mmap *mmap,
                          bool *is_code)
{
    *mmap = (struct pk_mmap){0};
    const char *at = text.start, *end = pk_text_end(text), *close;
    if (!scan_task_pair(&at, end, "/", pid, tid) || !pk_scan_literal(&at, end, ": [") ||
        !pk_scan_address(&at, end, &mmap->start) || !pk_scan_literal(&at, end, "(") ||
        !pk_scan_address(&at, end, &mmap->size) || !pk_scan_literal(&at, end, ") @ ") ||
        !pk_scan_address(&at, end, &mmap->offset) ||
        !(close = pk_text_find(pk_text_between(at, end), "]: ")))
        return false;
    parse_file_identity(pk_text_between(at, close), mmap);
    struct pk_text rest = pk_text_between(close + 3, end), permissions;
    pk_next_word(&rest, &permissions);
    *is_code = pk_text_find(permissions, "x");
    mmap->path = pk_text_trim(rest);
    return true;
}

/* (PID:TID):(PARENT:PARENT_TID) */
bool pk_script_parse_fork(struct pk_text text, uint32_t *pid, uint32_t *tid, uint32_t *parent)
{
    const char *at = text.start, *end = pk_text_end(text);
    return pk_scan_literal(&at, end, "(") && scan_task_pair(&at, end, ":", pid, tid) &&
           pk_scan_literal(&at, end, "):(") && scan_task(&at, end, parent);
}

/* COMM:PID/TID */
bool pk_script_parse_exec(struct pk_text text, uint32_t *pid)
{
    const char *at = memrchr(text.start, ':', text.length);
    return at && pk_scan_literal(&at, pk_text_end(text), ":") &&
           scan_task(&at, pk_text_end(text), pid);
}
