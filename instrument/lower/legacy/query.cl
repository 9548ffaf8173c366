// The Query pass. The list in the parameters is a bitmap of steps to stop at, or a place.

#define CLDBG_LIST(i) c->params[c->params[CLDBG_P_LIST] + (i)]

CLDBG_HOT void cldbg_stop(CLDBG_C, uint step)
{
    c->where |= !c->quiet & !c->muted & (uint)(CLDBG_LIST(step / 64) >> step % 64);
}

// Sets one component of the current place, and compares it with the wanted one.
CLDBG_HOT void cldbg_enter(CLDBG_C, uint depth, uint component)
{
    if (c->quiet || c->matched < depth)
        return;
    uint wanted = (uint)CLDBG_LIST(depth);
    c->matched = depth + (component == wanted);
    c->passed |= component > wanted;
}

// Reports whether a step is the wanted arrival at the place, and notes the first step after it.
CLDBG_HOT bool cldbg_arrive(CLDBG_C, uint depth, uint step)
{
    if (c->quiet || c->muted || c->where & CLDBG_PRESENT)
        return false;
    cldbg_enter(c, depth, step);
    bool here = c->matched == depth + 1 && c->matched == c->params[CLDBG_P_LIST_LENGTH];
    if (here && c->visits++ < c->params[CLDBG_P_VISITS]) {
        c->where = c->passed = 0;
        return false;
    }
    if (here || (c->passed && !c->where))
        c->where = (step + 1) | (here ? CLDBG_PRESENT : 0);
    return here;
}

// Adds to a digest.
CLDBG_HOT void cldbg_digest(CLDBG_C, ulong bits)
{
    ulong mixed = (bits ^ c->where) * 0x9e3779b97f4a7c15ul;
    c->where = (uint)(mixed >> 32) + (uint)mixed * CLDBG_HASH_PRIME + 1;
}
