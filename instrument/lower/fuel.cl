// Fuel, which ends every loop.

// Takes one iteration from a budget, and reports whether it has run out. The
// blame goes to the innermost loop that has had half of it to itself.
CLDBG_HOT bool cldbg_spent(CLDBG_C, __private long *fuel, long cost, long on_entry, uint site)
{
    *fuel -= cost;
    if (CLDBG_QUICK || *fuel >= 0)
        return *fuel < 0;
#if CLDBG_DESCRIBES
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

// Tells the host, at a work-item's end, if its budget ran out.
CLDBG_HOT void cldbg_end_fuel(CLDBG_C)
{
    if (cldbg_is_dry(c))
        c->muted = CLDBG_DRY;
    uint muted = c->muted;
    if (muted == CLDBG_DRY || muted == CLDBG_BLAMED) {
        c->out[CLDBG_O_DRY] = 1;
#if CLDBG_DESCRIBES
        c->muted = 0;
        cldbg_fault(c, c->dry_site, 0, 0, c->budget, 0, 0);
        c->muted = c->muted == CLDBG_FULL ? CLDBG_FULL : muted;
#endif
    }
}
