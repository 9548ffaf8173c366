// Unset values. A scalar or vector carries a mask: a bit for each unset
// lane, and from bit 16 the number of the origin where they began. Memory
// and aggregates carry a mark for each grain: that number, or 0.

#if CLDBG_QUICK // which names no origin
#define cldbg_join(a, b) ((uint)(a) | (uint)(b))
#else
CLDBG_HOT uint cldbg_join(uint a, uint b) { return (a > b ? a : b) | ((a | b) & 0xffff); }
#endif

#define CLDBG_UNSET_OF(mark) ((uint)mark << 16 | (mark != 0))

CLDBG_HOT uint cldbg_lanes(uint unset, uint lanes) { return lanes ? (unset & 0xffff0000u) | lanes : 0; }

CLDBG_HOT uint cldbg_spread(uint unset, uint count) { return cldbg_lanes(unset, unset ? (1u << count) - 1 : 0); }

#define CLDBG_GRAIN(o) (1u << (o.traits >> CLDBG_MARK_SHIFT & 15))
#define CLDBG_LOCAL_MARKS(o) ((CLDBG_AREA uchar *)(c->area + (o.shadow >> 32)))
#define CLDBG_GLOBAL_MARKS(o) ((__global uchar *)(c->bulk + (o.shadow >> 32)))

#if CLDBG_BITS
// After an object's marks come the bits of each byte that are set although it is marked.
// Global memory has none, since storing any unset bit there is a finding.
#define CLDBG_SET_BITS_AT(o, offset) ((o.size + CLDBG_GRAIN(o) - 1) / CLDBG_GRAIN(o) + offset)

CLDBG_HOT uchar cldbg_set_bits(CLDBG_C, cldbg_object o, ulong offset)
{
    ulong i = CLDBG_SET_BITS_AT(o, offset);
    return cldbg_space(o) == CLDBG_GLOBAL ? 0 : cldbg_space(o) == CLDBG_LOCAL ? CLDBG_LOCAL_MARKS(o)[i] : ((__private uchar *)o.shadow)[i];
}

CLDBG_HOT void cldbg_keep_set_bits(CLDBG_C, cldbg_object o, ulong offset, uchar bits)
{
    if (cldbg_space(o) == CLDBG_LOCAL)
        CLDBG_LOCAL_MARKS(o)[CLDBG_SET_BITS_AT(o, offset)] = bits;
    else if (cldbg_space(o) != CLDBG_GLOBAL)
        ((__private uchar *)o.shadow)[CLDBG_SET_BITS_AT(o, offset)] = bits;
}
#endif

// Shared marks are kept relative to the object's own number, so that zeros mean unset.
CLDBG_HOT uchar cldbg_mark(CLDBG_C, cldbg_object o, ulong offset)
{
    ulong i = offset >> (o.traits >> CLDBG_MARK_SHIFT & 15);
    if (cldbg_space(o) == CLDBG_LOCAL)
        return CLDBG_LOCAL_MARKS(o)[i] ^ (uchar)(o.traits >> CLDBG_ORIGIN_SHIFT);
    if (cldbg_space(o) == CLDBG_GLOBAL)
        return CLDBG_GLOBAL_MARKS(o)[i] ^ (uchar)(o.traits >> CLDBG_ORIGIN_SHIFT);
    return ((__private uchar *)o.shadow)[i];
}

CLDBG_HOT void cldbg_set_mark(CLDBG_C, cldbg_object o, ulong offset, uchar mark)
{
    ulong i = offset >> (o.traits >> CLDBG_MARK_SHIFT & 15);
    if (cldbg_space(o) == CLDBG_LOCAL)
        CLDBG_LOCAL_MARKS(o)[i] = mark ^ (uchar)(o.traits >> CLDBG_ORIGIN_SHIFT);
    else if (cldbg_space(o) == CLDBG_GLOBAL)
        CLDBG_GLOBAL_MARKS(o)[i] = mark ^ (uchar)(o.traits >> CLDBG_ORIGIN_SHIFT);
    else
        ((__private uchar *)o.shadow)[i] = mark;
#if CLDBG_BITS
    for (uint byte = 0; byte < CLDBG_GRAIN(o) && mark; byte++)
        cldbg_keep_set_bits(c, o, offset + byte, 0);
#endif
}

CLDBG_BULKY uint cldbg_load_unset(CLDBG_C, cldbg_object o, ulong offset, uint lanes, uint size)
{
    uint unset = 0;
    if (o.traits & CLDBG_MARKED)
        for (uint i = 0; i < lanes * size; i += CLDBG_GRAIN(o)) {
            uint mark = cldbg_mark(c, o, offset + i);
            unset = cldbg_join(unset, mark ? mark << 16 | 1u << i / size : 0);
        }
    return unset;
}

CLDBG_BULKY void cldbg_store_unset(CLDBG_C, cldbg_object o, ulong offset, uint lanes, uint size, uint unset)
{
    if (o.traits & CLDBG_MARKED)
        for (uint i = 0; i < lanes * size; i += CLDBG_GRAIN(o))
            cldbg_set_mark(c, o, offset + i, unset >> i / size & 1 ? unset >> 16 : 0);
}

CLDBG_BULKY void cldbg_load_marks(CLDBG_C, cldbg_object o, ulong offset, uint size, __private uchar *marks)
{
    for (uint i = 0; i < size; i++)
        marks[i] = o.traits & CLDBG_MARKED ? cldbg_mark(c, o, offset + i) : 0;
}

// Null marks mean that all is set.
CLDBG_BULKY void cldbg_store_marks(CLDBG_C, cldbg_object o, ulong offset, ulong size, __private const uchar *marks)
{
    if (o.traits & CLDBG_MARKED)
        for (ulong i = 0; i < size; i += CLDBG_GRAIN(o))
            cldbg_set_mark(c, o, offset + i, marks ? marks[i] : 0);
}

CLDBG_HOT uint cldbg_any_mark(__private const uchar *marks, uint size)
{
    uint unset = 0;
    for (uint i = 0; i < size; i++)
        unset = cldbg_join(unset, marks[i] ? (uint)marks[i] << 16 | 1 : 0);
    return unset;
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
