// Bad results. The origin in the mask of one is a slot in the work-item's own table, from 1, which holds its site and
// its latest operands. Two flags lie above the slot, so that of two origins the graver is kept:
// UNINTENDED, unless it is a shift or part of a hash, and WIDENED.

CLDBG_HOT uint cldbg_first_lane(uint lanes) { return 31 - clz(lanes & -lanes); }

CLDBG_HOT void cldbg_report_result(CLDBG_C, uint site, uint suppressed_by, uint use, uint lane, ulong x, ulong y, ulong z)
{
    cldbg_fault(c, site, suppressed_by, 0, use, lane, 3);
    cldbg_operand(c, x);
    cldbg_operand(c, y);
    cldbg_operand(c, z);
}

#if CLDBG_SURVEYS
CLDBG_HOT uint cldbg_mixed(uint mask) { return mask & ~((CLDBG_UNINTENDED | CLDBG_WIDENED) << 16); }

CLDBG_HOT uint cldbg_widened(uint mask) { return mask & CLDBG_UNINTENDED << 16 ? mask | CLDBG_WIDENED << 16 : mask; }

// Returns the origin of a new bad result, or 0.
CLDBG_COLD uint cldbg_bad_result(CLDBG_C, uint mild, uint grave, uint suppressed_by, uint flags, uint lane, ulong x, ulong y, ulong z)
{
    if (c->spoiled & suppressed_by) {
        if (!(c->spoiled & CLDBG_SPOILER_REPORTED))
            cldbg_limit(c, CLDBG_LIMIT_SUPPRESSED);
        return 0;
    }
    uint slot = 0;
    while (slot < c->result_count && c->results[slot].mild != mild)
        slot++;
    if (slot == CLDBG_MAX_RESULTS) {
        cldbg_limit(c, CLDBG_LIMIT_RESULTS);
        return 0;
    }
    c->result_count = max(c->result_count, slot + 1);
    c->results[slot].mild = mild;
    c->results[slot].grave = grave;
    c->results[slot].lane = lane;
    c->results[slot].x = x;
    c->results[slot].y = y;
    c->results[slot].z = z;
    return (flags | (slot + 1)) << 16;
}

CLDBG_COLD void cldbg_use_result(CLDBG_C, uint mask, bool steers, uint use)
{
    uint flags = mask >> 16 & (CLDBG_UNINTENDED | CLDBG_WIDENED), slot = (mask >> 16) - flags - 1;
    if (slot >= c->result_count)
        return;
    bool grave = flags & CLDBG_WIDENED || flags && steers;
    cldbg_report_result(c, grave ? c->results[slot].grave : c->results[slot].mild, 0, use, flags << 8 | c->results[slot].lane,
                        c->results[slot].x, c->results[slot].y, c->results[slot].z);
}
#else
CLDBG_COLD void cldbg_trace_result(CLDBG_C, uint site, uint suppressed_by, uint lane, ulong x, ulong y, ulong z)
{
    cldbg_report_result(c, site, suppressed_by, 0, lane, x, y, z);
}
#endif
