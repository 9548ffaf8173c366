// A survey. A detailed one counts the failures of each site, and logs those of its first work-items.

#if CLDBG_DETAIL
// Not vstore2, which some drivers lack in OpenCL C 2.0.
CLDBG_HOT void cldbg_log(__global uint *to, ulong bits)
{
    to[0] = (uint)bits;
    to[1] = (uint)(bits >> 32);
}

// Returns where in out the fault's operands go, or 0.
CLDBG_COLD uint cldbg_report(__global uint *out, __global uint *items, __private uint *seen, uint item,
                             uint site, ulong a, ulong b, uint operands)
{
    if (seen[site / 32] >> site % 32 & 1)
        return 0;
    seen[site / 32] |= 1u << site % 32;
    atomic_or(items + item / 32, 1u << item % 32);

    volatile __global uint *tally = out + CLDBG_O_SITES + site * CLDBG_SITE_WORDS;
    atomic_inc(tally);
    if (item > tally[1])
        atomic_max(tally + 1, item);

    // Passing the loser down the slots leaves the lowest ids, complemented, in order.
    uint carried = ~item;
    if (carried < tally[1 + CLDBG_FIRST_ITEMS])
        return 0;
    for (uint slot = 0; slot < CLDBG_FIRST_ITEMS && carried; slot++)
        carried = min(carried, atomic_max(tally + 2 + slot, carried));
    if (carried == ~item)
        return 0;

    uint size = 6 + 2 * operands;
    uint at = atomic_add(out + CLDBG_O_LOG_USED, size);
    if (at > CLDBG_LOG_WORDS - size)
        return 0;
    atomic_max(out + CLDBG_O_LOG_END, at + size);
    at += CLDBG_O_SITES + CLDBG_SITES * CLDBG_SITE_WORDS;
    out[at] = site;
    out[at + 1] = item;
    cldbg_log(out + at + 2, a);
    cldbg_log(out + at + 4, b);
    return at + 6;
}

CLDBG_HOT void cldbg_log_failure(CLDBG_C, uint site, ulong a, ulong b, uint operands)
{
    if (!c->params[CLDBG_P_ONLY] || c->item == c->params[CLDBG_P_ITEM])
        c->operand = cldbg_report(c->out, c->items, c->seen, c->item, site, a, b, operands);
}

CLDBG_HOT void cldbg_operand(CLDBG_C, ulong bits)
{
    if (c->operand) {
        cldbg_log(c->out + c->operand, bits);
        c->operand += 2;
    }
}
#endif

CLDBG_HOT void cldbg_end_survey(CLDBG_C)
{
    if (c->suspects && c->suspects & ~*(volatile __global uint *)(c->out + CLDBG_O_SUSPECTS))
        atomic_or(c->out + CLDBG_O_SUSPECTS, c->suspects);
}
