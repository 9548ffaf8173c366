// Meetings of the whole group.

// Sums a ballot over the group. A running total needs no reset, and so no
// branch on the local id, which crashes some compilers inside a loop.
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
    uint sum = cldbg_vote(c, cldbg_is_muted(c) ? 1 << 16 : !c->off);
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
