// Meetings of the whole group.

#define CLDBG_ALL_FENCES (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

CLDBG_HOT void cldbg_met(CLDBG_C, uint fences)
{
    c->barriers++;
    c->local_epoch += (fences & CLK_LOCAL_MEM_FENCE) != 0;
    c->global_epoch += (fences & CLK_GLOBAL_MEM_FENCE) != 0;
    c->image_epoch += (fences & ~CLDBG_ALL_FENCES) != 0;
}

// Of a count for each kind of fence, adds up those that order an object.
CLDBG_HOT uint cldbg_fences_of(cldbg_object o, uint on_local, uint on_global, uint on_images)
{
    return (o.traits & CLDBG_BY_LOCAL_FENCE ? on_local : 0) + (o.traits & CLDBG_BY_GLOBAL_FENCE ? on_global : 0) +
           (o.traits & CLDBG_BY_IMAGE_FENCE ? on_images : 0);
}

// Counts the meetings so far that order an object.
CLDBG_HOT uint cldbg_epoch(CLDBG_C, cldbg_object o)
{
    return cldbg_fences_of(o, c->local_epoch, c->global_epoch, c->image_epoch) + (o.traits & CLDBG_BY_WAIT ? c->copy_waits : 0);
}

// Sums a ballot over the group. A running total needs no reset, and so no
// branch on the local id, which crashes PoCL's compiler inside a loop.
CLDBG_HOT uint cldbg_vote(CLDBG_C, uint ballot)
{
    atomic_add(c->votes, ballot);
    barrier(CLDBG_ALL_FENCES);
    uint sum = *c->votes - c->tally;
    barrier(CLDBG_AREA_IS_LOCAL ? CLK_LOCAL_MEM_FENCE : CLDBG_ALL_FENCES);
    c->tally += sum;
    return sum;
}

// Reports whether the whole group is here. If only some are, or one was stopped, all leave.
CLDBG_HOT bool cldbg_meet(CLDBG_C, uint arrived_site, uint absent_site)
{
    uint sum = cldbg_vote(c, c->muted ? 1 << 16 : !c->off);
    if (sum != 0 && sum != c->group_size) {
        if (sum >> 16 == 0)
            cldbg_fault(c, c->off ? absent_site : arrived_site, 0, 0, sum, c->why, 0);
        if (sum >> 16 == 0 && arrived_site == CLDBG_SILENT)
            cldbg_limit(c, CLDBG_LIMIT_DIVERGENCE);
        c->muted = c->muted ? c->muted : CLDBG_QUIT;
        c->off = ~0u;
    }
    return sum == c->group_size;
}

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
