// A value decides something. Each work-item reports the first variables once, and the rest at each use.
CLDBG_REPORT void cldbg_use(CLDBG_C, uint site, uint unset)
{
    if (!unset)
        return;
    if (CLDBG_MASKS && site != CLDBG_SILENT)
        c->suspects |= CLDBG_SUSPECT_BITS;
    uint number = unset >> 16 == CLDBG_NO_RESULT ? 0 : unset >> 16;
    ulong origin = number < 64 ? 1ul << number : 0;
    if (!(c->origins & origin))
        cldbg_fault(c, site, CLDBG_SPOILED_MEMORY, CLDBG_SPOILED_UNSET, unset, 0, 0);
    c->origins |= origin;
}

// The lanes of a colour that an image keeps, by its cl_channel_order.
CLDBG_HOT uint cldbg_channels(int order)
{
    switch (order) {
    case 0x10B1: // A
        return 8;
    case 0x10B2: // RG
    case 0x10BB: // RGx
        return 3;
    case 0x10B3: // RA
        return 9;
    case 0x10B4: // RGB
    case 0x10BC: // RGBx
        return 7;
    case 0x10B0: // R
    case 0x10B8: // INTENSITY
    case 0x10B9: // LUMINANCE
    case 0x10BA: // Rx
    case 0x10BD: // DEPTH
        return 1;
    }
    return 15;
}
