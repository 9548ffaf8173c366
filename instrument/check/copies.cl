// Gives an asynchronous copy its event: one bit, pending until it is waited for.
CLDBG_HOT ulong cldbg_start_copy(CLDBG_C, ulong event, uint site)
{
    if (!event) {
        event = 1ul << c->copy_count++ % 64;
        if (c->pending & event)
            cldbg_limit(c, CLDBG_LIMIT_EVENTS);
    }
    if (!c->pending)
        c->pending_site = site;
    c->pending |= event;
    c->copies |= event;
    return c->copy_event = event;
}

// Returns how many events came before the latest one that has this bit.
CLDBG_HOT uint cldbg_event_number(CLDBG_C, ulong event)
{
    uint latest = c->copy_count - 1, bit = 63 - (uint)clz(event);
    return latest - (latest - bit) % 64;
}

CLDBG_HOT void cldbg_end_copies(CLDBG_C)
{
    if (c->pending && !c->muted)
        cldbg_fault(c, c->pending_site, 0, 0, 0, 0, 0);
}

#if CLDBG_VOTES
// Returns the word that the group's first work-item gives.
CLDBG_HOT ulong cldbg_broadcast(CLDBG_C, ulong word)
{
    word *= c->lane == 0;
    uint low = cldbg_vote(c, (uint)word);
    return upsample(cldbg_vote(c, (uint)(word >> 32)), low);
}
#endif
