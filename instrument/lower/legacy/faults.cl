// Failed checks. A quick survey only notes that there was one; a detailed survey
// counts each site and logs its first work-items; a trace records an event.

// Tells the host that a survey could not check something.
CLDBG_HOT void cldbg_limit(CLDBG_C, uint limit)
{
#if CLDBG_SURVEY
    if (!(*(volatile __global uint *)(c->out + CLDBG_O_LIMITS) & limit))
        atomic_or(c->out + CLDBG_O_LIMITS, limit);
#endif
}

#if CLDBG_DETAIL
// Not vstore2, which PoCL lacks in OpenCL C 2.0.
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
#endif

// A fault spoils the values after it, which hushes the faults that may only follow from those.
CLDBG_REPORT void cldbg_fault(CLDBG_C, uint site, uint hushed_by, uint spoils, ulong a, ulong b, uint operands)
{
#if CLDBG_DETAIL || CLDBG_TRACE
    c->operand = 0;
    if (site != CLDBG_SILENT && !c->muted && !(c->spoiled & hushed_by)) {
#if CLDBG_TRACE
        cldbg_word(c, site | CLDBG_FAULT_BIT);
        cldbg_pair(c, a);
        cldbg_pair(c, b);
        c->operand = 1;
#else
        if (!c->params[CLDBG_P_ONLY] || c->item == c->params[CLDBG_P_ITEM])
            c->operand = cldbg_report(c->out, c->items, c->seen, c->item, site, a, b, operands);
        spoils |= spoils ? CLDBG_SPOILER_REPORTED : 0;
#endif
    } else if (site != CLDBG_SILENT && !c->muted && !(c->spoiled & CLDBG_SPOILER_REPORTED)) {
        cldbg_limit(c, CLDBG_LIMIT_HUSHED);
    }
#elif CLDBG_SURVEY
    if (site != CLDBG_SILENT)
        c->suspects |= CLDBG_SUSPECT_FAULT;
#endif
#if CLDBG_DETAIL || !CLDBG_SURVEY
    // A loop that has run this far off its array would otherwise count as endless too.
    if (spoils & CLDBG_SPOILED_MEMORY && ++c->strays > CLDBG_MAX_STRAYS && !c->muted) {
        cldbg_limit(c, CLDBG_LIMIT_STRAYS);
        c->muted = CLDBG_QUIT;
        c->fuel = 0;
    }
#endif
    c->spoiled |= spoils;
}

CLDBG_HOT void cldbg_operand(CLDBG_C, ulong bits)
{
#if CLDBG_TRACE
    if (c->operand)
        cldbg_pair(c, bits);
#elif CLDBG_DETAIL
    if (c->operand) {
        cldbg_log(c->out + c->operand, bits);
        c->operand += 2;
    }
#endif
}

// An access outside its object.
CLDBG_REPORT void cldbg_stray(CLDBG_C, uint site, uint hushed_by, cldbg_object o, ulong offset, ulong size, ulong pointer)
{
#if CLDBG_GROWS
    if (o.traits & CLDBG_GUESSED && (long)offset >= 0 && !c->muted) {
        volatile __global uint *extent = c->out + CLDBG_O_EXTENTS + o.id;
        uint wanted = (uint)min(offset + size, 0xfffffffful);
        if (wanted > *extent)
            atomic_max(extent, wanted);
        c->suspects |= CLDBG_SUSPECT_SMALL;
    }
#endif
    cldbg_fault(c, site, hushed_by, CLDBG_SPOILED_MEMORY, pointer ? offset : 0, pointer ? cldbg_pack(o, offset) : ~0ul, 0);
}

// Takes one iteration from a budget, and reports whether it has run out. The
// blame goes to the innermost loop that has had half of it to itself.
CLDBG_HOT bool cldbg_spent(CLDBG_C, __private long *fuel, long cost, long on_entry, uint site)
{
    if ((*fuel -= cost) >= 0)
        return false;
#if CLDBG_DETAIL || CLDBG_TRACE
    if (!c->muted || (c->muted == CLDBG_DRY && on_entry > c->budget / 2)) {
        if (!c->muted)
            c->dry_barriers = c->barriers;
        c->muted = on_entry > c->budget / 2 ? CLDBG_BLAMED : CLDBG_DRY;
        c->dry_site = site;
    }
#else
    c->muted = c->muted ? c->muted : CLDBG_DRY;
#endif
    c->fuel = 0;
    return true;
}

// A loop has come back to a state that it was in before.
CLDBG_HOT void cldbg_repeats(CLDBG_C, uint site)
{
    cldbg_fault(c, site, ~0u, 0, 0, 1, 0);
    c->suspects |= CLDBG_SUSPECT_LOOP;
    c->muted = c->muted ? c->muted : CLDBG_QUIT;
    c->fuel = 0;
}

CLDBG_HOT void cldbg_put_bytes(__private uchar *to, ulong bits, uint size)
{
    for (uint i = 0; i < size; i++)
        to[i] = bits >> 8 * i;
}
