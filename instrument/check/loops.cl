// A loop has come back to a state that it was in before.
CLDBG_HOT void cldbg_repeats(CLDBG_C, uint site)
{
    cldbg_fault(c, site, ~0u, 0, 0, 1, 0);
    c->suspects |= CLDBG_SUSPECT_LOOP;
    c->muted = c->muted ? c->muted : CLDBG_QUIT;
    c->fuel = 0;
}
