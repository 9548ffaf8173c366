// Work-item functions. The device may be given only some of the launch's groups, or groups of
// another size, so every id is worked out from the parameters.

#ifdef CLDBG_UNEQUAL_GROUPS
// Such groups are launched where they lie in the range, after a prelude that makes the device's own functions right.
#define cldbg_get_global_id(c, d) get_global_id(d)
#define cldbg_get_global_size(c, d) get_global_size(d)
#define cldbg_get_global_offset(c, d) get_global_offset(d)
#define cldbg_get_group_id(c, d) get_group_id(d)
#define cldbg_get_num_groups(c, d) get_num_groups(d)
#define cldbg_get_local_id(c, d) get_local_id(d)
#define cldbg_get_local_size(c, d) get_local_size(d)
#define cldbg_get_enqueued_local_size(c, d) get_enqueued_local_size(d)
#else
#define CLDBG_RANGE(name, slot, outside) \
    CLDBG_HOT size_t name(CLDBG_C, uint d) { return d < 3 ? c->params[slot + d] : outside; }
CLDBG_RANGE(cldbg_first_group, CLDBG_P_FIRST_GROUP, 0)
CLDBG_RANGE(cldbg_get_num_groups, CLDBG_P_GROUPS, 1)
CLDBG_RANGE(cldbg_get_global_offset, CLDBG_P_OFFSET, 0)

#if CLDBG_REGROUPED
CLDBG_RANGE(cldbg_get_local_size, CLDBG_P_LOCAL, 1)
CLDBG_HOT size_t cldbg_get_local_id(CLDBG_C, uint d) { return get_global_id(d) % cldbg_get_local_size(c, d); }
CLDBG_HOT size_t cldbg_launched_group(CLDBG_C, uint d) { return get_global_id(d) / cldbg_get_local_size(c, d); }
#elif defined CLDBG_OUTLINED
// PoCL inlines every function that asks the device for an id, and then compiles it three times over.
CLDBG_HOT size_t cldbg_get_local_size(CLDBG_C, uint d) { return d < 3 ? c->local_size[d] : 1; }
CLDBG_HOT size_t cldbg_get_local_id(CLDBG_C, uint d) { return d < 3 ? c->local_id[d] : 0; }
CLDBG_HOT size_t cldbg_launched_group(CLDBG_C, uint d) { return d < 3 ? c->launched_group[d] : 0; }
#else
#define cldbg_get_local_size(c, d) get_local_size(d)
#define cldbg_get_local_id(c, d) get_local_id(d)
#define cldbg_launched_group(c, d) get_group_id(d)
#endif

#define cldbg_get_enqueued_local_size cldbg_get_local_size

CLDBG_HOT size_t cldbg_get_group_id(CLDBG_C, uint d) { return cldbg_first_group(c, d) + cldbg_launched_group(c, d); }

CLDBG_HOT size_t cldbg_get_global_size(CLDBG_C, uint d)
{
    return d < 3 ? cldbg_get_num_groups(c, d) * cldbg_get_local_size(c, d) : 1;
}

CLDBG_HOT size_t cldbg_get_global_id(CLDBG_C, uint d)
{
    return d < 3 ? cldbg_get_global_offset(c, d) + cldbg_get_group_id(c, d) * cldbg_get_local_size(c, d) + cldbg_get_local_id(c, d) : 0;
}
#endif

CLDBG_HOT size_t cldbg_get_global_linear_id(CLDBG_C) { return c->item; }
CLDBG_HOT size_t cldbg_get_local_linear_id(CLDBG_C) { return c->lane; }

// Starts a work-item.
CLDBG_HOT void cldbg_begin(CLDBG_C)
{
#ifdef CLDBG_OUTLINED
#define CLDBG_KEEP_IDS(d) (c->local_size[d] = get_local_size(d), c->local_id[d] = get_local_id(d), c->launched_group[d] = get_group_id(d))
    CLDBG_KEEP_IDS(0), CLDBG_KEEP_IDS(1), CLDBG_KEEP_IDS(2);
#endif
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
}
