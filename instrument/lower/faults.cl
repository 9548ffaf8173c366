// Failed checks. A quick survey only notes that there was one, and other recorders may ignore or describe them.

#define CLDBG_QUICK (CLDBG_SURVEYS && !CLDBG_DESCRIBES)

// In a quick survey a budget that runs out just stays negative, so that the compiler can count a loop and unroll it.
CLDBG_HOT bool cldbg_is_dry(CLDBG_C) { return CLDBG_QUICK && CLDBG_HAS_FUEL && (c->fuel | c->group_fuel) < 0; }

CLDBG_HOT bool cldbg_is_muted(CLDBG_C) { return (c->muted != 0) | cldbg_is_dry(c); }

// Tells the host that a survey could not check something.
CLDBG_HOT void cldbg_limit(CLDBG_C, uint limit)
{
#if CLDBG_SURVEYS
    if (!(*(volatile __global uint *)(c->out + CLDBG_O_LIMITS) & limit))
        atomic_or(c->out + CLDBG_O_LIMITS, limit);
#endif
}

#if CLDBG_DESCRIBES
// The recorder defines these. If the first keeps a failure, it sets c->operand, and the second then keeps each operand.
CLDBG_HOT void cldbg_log_failure(CLDBG_C, uint site, ulong a, ulong b, uint operands);
CLDBG_HOT void cldbg_operand(CLDBG_C, ulong bits);
#else
#define cldbg_operand(c, bits)
#endif

// A fault spoils the values after it, which suppresses the faults that may only follow from those.
CLDBG_REPORT void cldbg_fault(CLDBG_C, uint site, uint suppressed_by, uint spoils, ulong a, ulong b, uint operands)
{
#if CLDBG_DESCRIBES
    c->operand = 0;
    if (site != CLDBG_SILENT && !c->muted && !(c->spoiled & suppressed_by)) {
        cldbg_log_failure(c, site, a, b, operands);
        spoils |= spoils ? CLDBG_SPOILER_REPORTED : 0;
    } else if (site != CLDBG_SILENT && !c->muted && !(c->spoiled & CLDBG_SPOILER_REPORTED)) {
        cldbg_limit(c, CLDBG_LIMIT_SUPPRESSED);
    }
#elif CLDBG_SURVEYS
    if (site != CLDBG_SILENT) {
        c->suspects |= CLDBG_SUSPECT_FAULT;
        return; // a detailed survey will follow
    }
#endif
#if CLDBG_DESCRIBES || !CLDBG_SURVEYS
    // A loop that has run this far off its array would otherwise count as endless too.
    if (spoils & CLDBG_SPOILED_MEMORY && ++c->strays > CLDBG_MAX_STRAYS && !c->muted) {
        cldbg_limit(c, CLDBG_LIMIT_STRAYS);
        c->muted = CLDBG_QUIT;
        c->fuel = 0;
    }
#endif
    c->spoiled |= spoils;
}
