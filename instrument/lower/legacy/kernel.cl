// The start and end of every work-item.

CLDBG_HOT void cldbg_begin(CLDBG_C)
{
    ulong item = 0;
#define CLDBG_DIMENSION(d)                                                       \
    c->lane = c->lane * cldbg_get_local_size(c, d) + cldbg_get_local_id(c, d);   \
    c->group = c->group * cldbg_get_num_groups(c, d) + cldbg_get_group_id(c, d); \
    item = item * cldbg_get_global_size(c, d) + cldbg_get_global_id(c, d) - cldbg_get_global_offset(c, d);
    CLDBG_DIMENSION(2)
    CLDBG_DIMENSION(1)
    CLDBG_DIMENSION(0)
    c->item = (uint)item;
    c->group_size = cldbg_get_local_size(c, 0) * cldbg_get_local_size(c, 1) * cldbg_get_local_size(c, 2);
    c->lane_bits = c->params[CLDBG_P_LANE_BITS];
    c->racer_bits = c->params[CLDBG_P_RACER_BITS];
    c->racer = c->group << c->lane_bits | c->lane;
    c->budget = c->fuel = c->group_fuel = c->params[CLDBG_P_BUDGET];

    uint words = c->params[CLDBG_P_AREA_WORDS];
#if !CLDBG_AREA_IS_LOCAL
    // Where local memory is full, each group has its votes and then its area in global memory.
    c->area += (1ul + words) * (get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2)));
    c->votes = (volatile __global uint *)c->area++;
#endif
#if CLDBG_HAS_AREA
    for (uint i = c->lane; i < words; i += c->group_size)
        c->area[i] = 0;
#endif

    // Once one budget has run out the pass will be repeated, so the rest need not run.
    uint late = 0;
#if CLDBG_HAS_FUEL
    if (!CLDBG_MEETS || c->lane == 0)
        late = *(volatile __global uint *)(c->out + CLDBG_O_DRY) & (uint)c->params[CLDBG_P_GIVE_UP];
#endif
#if CLDBG_VOTES
    if (c->lane == 0) {
        c->votes[0] = 0;
        c->votes[1] = late;
    }
#endif
#if CLDBG_VOTES || CLDBG_HAS_AREA
    barrier(CLDBG_ALL_FENCES);
#endif
#if CLDBG_VOTES
    late = c->votes[1];
#endif
    if (late) {
        c->muted = CLDBG_QUIT;
        c->fuel = c->group_fuel = 0;
    }
#if CLDBG_TRACE
    cldbg_begin_trace(c);
#endif
}

CLDBG_HOT void cldbg_end(CLDBG_C)
{
    uint muted = c->muted;
    if (c->pending && !muted)
        cldbg_fault(c, c->pending_site, 0, 0, 0, 0, 0);
#if CLDBG_HAS_FUEL
    if (muted == CLDBG_DRY || muted == CLDBG_BLAMED) {
        c->out[CLDBG_O_DRY] = 1;
#if CLDBG_DETAIL || CLDBG_TRACE
        c->muted = 0;
        cldbg_fault(c, c->dry_site, 0, 0, c->budget, 0, 0);
#endif
    }
#endif
#if CLDBG_TRACE
    cldbg_end_trace(c, muted);
#elif CLDBG_SURVEY
    c->suspects |= c->spoiled | muted ? CLDBG_SUSPECT_ALTERED : 0;
    if (c->suspects && c->suspects & ~*(volatile __global uint *)(c->out + CLDBG_O_SUSPECTS))
        atomic_or(c->out + CLDBG_O_SUSPECTS, c->suspects);
#elif CLDBG_WORD_EACH
    c->items[c->item] = c->where;
#else
    if (c->where & 1)
        atomic_or(c->items + c->item / 32, 1u << c->item % 32);
#endif
}
