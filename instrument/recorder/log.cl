// A log of some groups' events. The list in the parameters starts with a table, in which a group's number and
// the start of its lanes' entries are found by the number's upper bits. An entry says how many events to skip,
// where in the bulk memory the next ones go, and how many fit there.

#ifndef CLDBG_UNEQUAL_GROUPS
// If only the groups that log are launched, in a row, the list ends with the ids of each. A group then takes those on.
CLDBG_HOT size_t cldbg_moved_by(CLDBG_C, uint d) { return d == 0 ? c->moved_x : d == 1 ? c->moved_y : d == 2 ? c->moved_z : 0; }

CLDBG_HOT void cldbg_move_group(CLDBG_C)
{
    ulong ids = c->params[CLDBG_P_CHOSEN] + 3 * c->group;
    c->moved_x = CLDBG_LIST(ids) - c->group;
    c->moved_y = CLDBG_LIST(ids + 1);
    c->moved_z = CLDBG_LIST(ids + 2);
    c->group += c->moved_x + cldbg_get_num_groups(c, 0) * (c->moved_y + cldbg_get_num_groups(c, 1) * c->moved_z);
    ulong rows = c->moved_y * cldbg_get_local_size(c, 1) + cldbg_get_global_size(c, 1) * c->moved_z * cldbg_get_local_size(c, 2);
    c->item += c->moved_x * cldbg_get_local_size(c, 0) + cldbg_get_global_size(c, 0) * rows;
}

#define cldbg_get_group_id(c, d) (cldbg_get_group_id(c, d) + cldbg_moved_by(c, d))
#define cldbg_get_global_id(c, d) (cldbg_get_global_id(c, d) + cldbg_moved_by(c, d) * cldbg_get_local_size(c, d))
#endif

CLDBG_HOT void cldbg_begin_log(CLDBG_C)
{
#ifndef CLDBG_UNEQUAL_GROUPS
    if (c->params[CLDBG_P_CHOSEN])
        cldbg_move_group(c);
#endif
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
