// Work-item functions. The device may be given only some of the launch's groups, or groups of
// another size, so every id is worked out from the parameters.

#define CLDBG_RANGE(name, slot, outside) \
    CLDBG_HOT size_t name(CLDBG_C, uint d) { return d < 3 ? c->params[slot + d] : outside; }
CLDBG_RANGE(cldbg_first_group, CLDBG_P_FIRST_GROUP, 0)
CLDBG_RANGE(cldbg_get_num_groups, CLDBG_P_GROUPS, 1)
CLDBG_RANGE(cldbg_get_global_offset, CLDBG_P_OFFSET, 0)

#if CLDBG_REGROUPED
CLDBG_RANGE(cldbg_get_local_size, CLDBG_P_LOCAL, 1)
CLDBG_HOT size_t cldbg_get_local_id(CLDBG_C, uint d) { return get_global_id(d) % cldbg_get_local_size(c, d); }
CLDBG_HOT size_t cldbg_launched_group(CLDBG_C, uint d) { return get_global_id(d) / cldbg_get_local_size(c, d); }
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

CLDBG_HOT size_t cldbg_get_global_linear_id(CLDBG_C) { return c->item; }
CLDBG_HOT size_t cldbg_get_local_linear_id(CLDBG_C) { return c->lane; }
