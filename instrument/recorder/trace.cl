// The Trace pass. The focused work-item writes the part of its history that lies
// in the window; the rest of its group log their stores to shared memory.

CLDBG_HOT void cldbg_write(CLDBG_C, uint word)
{
    ulong i = c->at++ - c->from;
    if (i < c->room) {
        if (i == 0 && c->focus)
            c->out[CLDBG_O_HASH] = c->hash;
        c->words[i] = word;
    } else if (c->focus && c->at > c->from) {
        c->muted = CLDBG_FULL;
        c->fuel = 0;
    }
}

CLDBG_HOT bool cldbg_records(CLDBG_C) { return !c->muted && (c->focus || c->at < c->room); }

CLDBG_HOT void cldbg_remark(CLDBG_C, uint size) {}

// Sends the next event to the group's log, unless this work-item has the focus.
CLDBG_COLD void cldbg_share(CLDBG_C, uint size)
{
    if (c->focus)
        return;
    c->words = cldbg_reserve(c, size);
    c->at = 0;
    c->room = c->words ? size : 0;
}

CLDBG_HOT void cldbg_begin_trace(CLDBG_C)
{
    // A run with no window is only there for its outputs.
    if (!c->params[CLDBG_P_ROOM])
        c->focus = c->shares = 0;
    if (c->focus) {
        c->words = (__global uint *)c->bulk;
        c->from = c->params[CLDBG_P_FROM];
        c->room = c->params[CLDBG_P_ROOM];
    }
}

CLDBG_HOT void cldbg_end_trace(CLDBG_C) { cldbg_end_events(c, c->at < c->from ? ~0u : (uint)min(c->at - c->from, c->room)); }
