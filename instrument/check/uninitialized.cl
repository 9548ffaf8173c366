// A value decides something. Each work-item reports the first variables once, and the rest at each use.
CLDBG_REPORT void cldbg_use(CLDBG_C, uint site, uint unset)
{
    if (!unset)
        return;
    if (CLDBG_MASKS && site != CLDBG_SILENT)
        c->suspects |= CLDBG_SUSPECT_BITS;
    uint number = unset >> 16 == CLDBG_NO_RESULT ? 0 : unset >> 16;
    ulong origin = number < 64 ? 1ul << number : 0;
    if (CLDBG_QUICK || !(c->origins & origin))
        cldbg_fault(c, site, CLDBG_SPOILED_MEMORY, CLDBG_SPOILED_UNSET, unset, 0, 0);
    c->origins |= origin;
}
