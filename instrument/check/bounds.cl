// An access outside its object.
CLDBG_REPORT void cldbg_stray(CLDBG_C, uint site, uint suppressed_by, cldbg_object o, ulong offset, ulong size, ulong pointer)
{
#if CLDBG_GROWS
    if (o.traits & CLDBG_GUESSED && (long)offset >= 0 && !cldbg_is_muted(c)) {
        volatile __global uint *extent = c->out + CLDBG_O_EXTENTS + o.id;
        uint wanted = (uint)min(offset + size, 0xfffffffful);
        if (wanted > *extent)
            atomic_max(extent, wanted);
        c->suspects |= CLDBG_SUSPECT_SMALL;
    }
#endif
    cldbg_fault(c, site, suppressed_by, CLDBG_SPOILED_MEMORY, pointer ? offset : 0, pointer ? cldbg_pack(o, offset) : ~0ul, 0);
}

// Keeps the optimiser from seeing where an answer comes from.
CLDBG_HOT int cldbg_hidden(int answer)
{
    volatile int hidden = answer;
    return hidden;
}
