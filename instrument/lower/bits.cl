// Unset bits. Code that builds a word by masks and shifts may never set the rest
// of it, so once a kernel that has those uses an unset value, it runs again with
// each integer carrying its holes: which of its bits are unset, if any are.

// A carry takes a hole to every bit above it.
CLDBG_HOT ulong cldbg_carried(ulong holes) { return holes | -holes; }

CLDBG_HOT ulong cldbg_and_holes(ulong a, ulong a_holes, ulong b, ulong b_holes)
{
    return (a_holes | b_holes) & (a | a_holes) & (b | b_holes);
}

CLDBG_HOT ulong cldbg_product_holes(ulong a, ulong a_holes, ulong b, ulong b_holes)
{
    return cldbg_carried(cldbg_carried(a_holes) * (b | b_holes) | cldbg_carried(b_holes) * (a | a_holes));
}

CLDBG_COLD ulong cldbg_load_holes(CLDBG_C, cldbg_object o, ulong offset, uint size)
{
    ulong holes = 0;
    for (uint i = 0; i < size && o.traits & CLDBG_MARKED; i++)
        if (cldbg_mark(c, o, offset + i))
            holes |= (ulong)(uchar)~cldbg_set_bits(c, o, offset + i) << 8 * i;
    return holes;
}

// Refines the marks that a store has just left.
CLDBG_COLD void cldbg_store_holes(CLDBG_C, cldbg_object o, ulong offset, uint size, ulong holes)
{
    for (uint i = 0; i < size && o.traits & CLDBG_MARKED; i++) {
        if (i % CLDBG_GRAIN(o) == 0 && holes >> 8 * i << (64 - 8 * CLDBG_GRAIN(o)) == 0)
            cldbg_set_mark(c, o, offset + i, 0);
        cldbg_keep_set_bits(c, o, offset + i, ~holes >> 8 * i);
    }
}
