// The Skip pass. Before each event, one of these probes points c->words at where it goes: until the window opens to the
// entry that keeps the latest of its kind, and then to the window. The clock has the steps in its high half, and the words in its low.

#define CLDBG_FOCUS (!CLDBG_MEETS || c->focus)
#define CLDBG_SKIPPED(word) c->out[CLDBG_O_SKIP + CLDBG_SKIP_##word]
#define CLDBG_OWN_AT (CLDBG_KEPT_AT + 2 * CLDBG_FIXED_WORDS)
#define CLDBG_OTHERS_AT (CLDBG_OWN_AT + CLDBG_OWN_ROWS * CLDBG_OWN_WORDS)

CLDBG_HOT bool cldbg_records(CLDBG_C) { return !CLDBG_MEETS || c->writes; }

CLDBG_HOT void cldbg_write(CLDBG_C, uint word) { *c->words++ = word; }

// Sends an event to the window, or until that opens to a word of the bulk memory. It makes no branch.
CLDBG_HOT void cldbg_direct(CLDBG_C, uint size, uint until_open)
{
    c->writes = CLDBG_FOCUS;
    if (CLDBG_FOCUS) {
        c->words = (__global uint *)c->bulk + (c->room ? min((uint)c->clock - c->from, (uint)CLDBG_SKIP_ROOM) : until_open);
        c->clock += size;
    }
}

// What is forgotten lands where the window will be.
CLDBG_EVENT void cldbg_forget(CLDBG_C, uint size) { cldbg_direct(c, size, 0); }

// No fault or output may be lost, so the host is told how far they go.
CLDBG_HOT void cldbg_remark(CLDBG_C, uint size)
{
    cldbg_forget(c, size);
    if (CLDBG_FOCUS && !c->room)
        CLDBG_SKIPPED(REMARKS) = (uint)c->clock;
}

CLDBG_HOT __global uint *cldbg_stamp(CLDBG_C, __global uint *entry)
{
    *(__global ulong *)entry = c->clock;
    if (CLDBG_MEETS)
        entry[CLDBG_ENTRY_BARRIERS] = c->barriers;
    return entry + CLDBG_ENTRY_HEAD;
}

// Once the window is open, the stamps go to a spare row.
CLDBG_EVENT void cldbg_keep(CLDBG_C, uint entry, uint size, ulong steps)
{
    cldbg_direct(c, size, CLDBG_KEPT_AT + entry + CLDBG_ENTRY_HEAD);
    if (CLDBG_FOCUS) {
        c->clock += steps << 32;
        cldbg_stamp(c, c->fixed + entry);
    }
}

// Moves an entry to the end of a log, and reports whether there was room.
CLDBG_COLD bool cldbg_evict(volatile __global uint *used, __global uint *log, __global const uint *entry, uint size)
{
    uint at = *used <= CLDBG_EVICTED_WORDS ? atomic_add(used, size) : CLDBG_EVICTED_WORDS;
    if (at + size > CLDBG_EVICTED_WORDS)
        return false;
    for (uint i = 0; i < size; i++)
        log[at + i] = entry[i];
    return true;
}

// Takes over an entry, and saves what it holds if that is about other memory.
CLDBG_HOT __global uint *cldbg_claim(CLDBG_C, __global uint *entry, uint size, bool dynamic, ulong pointer)
{
    __global uint *event = entry + CLDBG_ENTRY_HEAD;
    if (dynamic && entry[0] && upsample(event[2], event[1]) != pointer &&
        !cldbg_evict(&CLDBG_SKIPPED(EVICTED), (__global uint *)c->bulk + CLDBG_EVICTED_AT, entry, CLDBG_ENTRY_HEAD + size)) {
        c->muted = CLDBG_QUIT;
        c->fuel = 0;
    }
    entry[CLDBG_ENTRY_ITEM] = c->item;
    return cldbg_stamp(c, entry);
}

// The rows are a prime number, so that elements at any stride get one each.
CLDBG_HOT uint cldbg_row(ulong pointer, uint rows) { return ((uint)pointer + (uint)(pointer >> CLDBG_OFFSET_BITS) * 0x9e3779u) % rows; }

CLDBG_EVENT void cldbg_keep_at(CLDBG_C, uint entry, uint size, ulong pointer)
{
    cldbg_forget(c, size);
    if (CLDBG_FOCUS && !c->room)
        c->words = cldbg_claim(c, (__global uint *)c->bulk + CLDBG_OWN_AT + cldbg_row(pointer, CLDBG_OWN_ROWS) * CLDBG_OWN_WORDS + entry, size, true, pointer);
}

// The rest of the group keep their stores in the same way, and log them from the barrier before the window on.
CLDBG_EVENT void cldbg_share(CLDBG_C, uint entry, uint size, bool dynamic, ulong pointer)
{
    if (c->focus || c->muted)
        return;
    if (c->barriers < c->params[CLDBG_P_BARRIERS]) {
        uint row = c->lane * CLDBG_OTHERS_ROWS + cldbg_row(pointer, CLDBG_OTHERS_ROWS);
        c->clock++;
        c->words = cldbg_claim(c, (__global uint *)c->bulk + CLDBG_OTHERS_AT + row * CLDBG_OTHERS_WORDS + entry, size, dynamic, pointer);
    } else {
        c->words = cldbg_reserve(c, size);
    }
    c->writes = c->words != 0;
}

CLDBG_HOT void cldbg_open(CLDBG_C)
{
    c->from = (uint)c->clock;
    c->room = CLDBG_SKIP_ROOM;
    c->limit = c->from + c->room;
    c->wanted = ~0u;
    c->fixed += CLDBG_FIXED_WORDS;
    c->out[CLDBG_O_HASH] = c->hash;
    CLDBG_SKIPPED(WORDS) = c->from;
    CLDBG_SKIPPED(STEPS) = (uint)(c->clock >> 32);
    CLDBG_SKIPPED(BARRIERS) = c->barriers;
}

// Opens the window before a step or a call that is at the place, holds it or is past it.
CLDBG_EVENT void cldbg_approach(CLDBG_C, uint depth, uint point)
{
    if (!CLDBG_FOCUS || c->room)
        return;
    cldbg_enter(c, depth, point);
    if (c->passed || c->matched > depth)
        cldbg_open(c);
}

// Works out at which iteration of an innermost loop the window opens, so that its iterations need only one comparison.
CLDBG_EVENT void cldbg_aim(CLDBG_C, uint depth)
{
    if (!c->room)
        c->wanted = c->passed ? 0 : c->matched == depth ? (uint)CLDBG_LIST(depth) : ~0u;
}

// Stops the work-item once its window is full. If the window is yet to open, the clock is about to overflow.
CLDBG_HOT void cldbg_reach_limit(CLDBG_C)
{
    if (!c->room) {
        cldbg_open(c);
    } else if (!c->muted && (uint)c->clock >= c->limit) {
        c->muted = CLDBG_FULL;
        c->fuel = 0;
    }
}

CLDBG_EVENT void cldbg_iterate(CLDBG_C, uint entry, uint iteration, bool innermost)
{
    if (!CLDBG_FOCUS)
        return;
    c->fixed[entry + CLDBG_ENTRY_ITERATION] = iteration;
    if ((innermost & (iteration >= c->wanted)) | ((uint)c->clock >= c->limit))
        cldbg_reach_limit(c);
}

CLDBG_HOT void cldbg_begin_skip(CLDBG_C)
{
    c->fixed = (__global uint *)c->bulk + CLDBG_KEPT_AT;
    c->limit = 1u << 31;
}

CLDBG_HOT void cldbg_end_skip(CLDBG_C)
{
    if (c->room)
        cldbg_reach_limit(c);
    cldbg_end_events(c, min((uint)c->clock - c->from, c->room));
}
