// Meetings of the whole group.

#define CLDBG_ALL_FENCES (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

CLDBG_HOT void cldbg_met(CLDBG_C, uint fences)
{
    c->barriers++;
    c->local_epoch += (fences & CLK_LOCAL_MEM_FENCE) != 0;
    c->global_epoch += (fences & ~CLK_LOCAL_MEM_FENCE) != 0; // images count as global memory
}

// Sums a ballot over the group. A running total needs no reset, and so no
// branch on the local id, which crashes PoCL's compiler inside a loop.
CLDBG_HOT uint cldbg_vote(CLDBG_C, uint ballot)
{
    atomic_add(c->votes, ballot);
    barrier(CLDBG_ALL_FENCES);
    uint sum = *c->votes - c->tally;
    barrier(CLK_LOCAL_MEM_FENCE);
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
        c->muted = c->muted ? c->muted : CLDBG_QUIT;
        c->off = ~0u;
    }
    return sum == c->group_size;
}

// Gives an asynchronous copy its event: one bit, pending until it is waited for.
CLDBG_HOT ulong cldbg_start_copy(CLDBG_C, ulong event, uint site)
{
    if (!event)
        event = 1ul << c->copy_count++ % 64;
    if (!c->pending) {
        c->pending_site = site;
        c->pending_epoch = c->local_epoch;
    }
    c->pending |= event;
    c->copies |= event;
    return c->copy_event = event;
}
