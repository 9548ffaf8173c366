// A log of some groups' events. The list in the parameters starts with a table, in which a group's number and
// the start of its lanes' entries are found by the number's upper bits. An entry says how many events to skip,
// where in the bulk memory the next ones go, and how many fit there.

CLDBG_HOT void cldbg_begin_log(CLDBG_C)
{
    ulong slot = CLDBG_LIST(c->group >> c->params[CLDBG_P_TABLE_SHIFT]);
    // Entry 0 is that of all lanes which log nothing.
    ulong entry = c->params[CLDBG_P_ENTRIES] + (slot >> 32 == c->group + 1 ? (uint)slot + 2 * c->lane : 0);
    c->event = -CLDBG_LIST(entry);
    c->log_at = CLDBG_LIST(entry + 1) >> 32;
    c->log_room = (uint)CLDBG_LIST(entry + 1);
}

CLDBG_HOT void cldbg_log_event(CLDBG_C, ulong site, ulong target, ulong value, ulong step)
{
    if (c->event < c->log_room) {
        __global ulong *log = c->bulk + c->log_at;
        log[CLDBG_LOG_HEAD + c->event] = site << CLDBG_SITE_SHIFT | target << CLDBG_TARGET_SHIFT | (value & ((1ul << CLDBG_TARGET_SHIFT) - 1));
        if (c->event == 0)
            log[1] = step;
    }
    c->event++;
}

CLDBG_HOT void cldbg_end_log(CLDBG_C)
{
    if (c->log_at)
        c->bulk[c->log_at] = c->event;
}
