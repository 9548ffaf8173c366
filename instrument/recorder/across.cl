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
