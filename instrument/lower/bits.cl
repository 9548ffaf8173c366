// Unset bits. Code that builds a word by masks and shifts may never set the rest
// of it, so once a kernel that has those uses an unset value, it runs again with
// each integer also saying which of its bits are unset, if any are.

// A carry takes an unset bit to every bit above it.
CLDBG_HOT ulong cldbg_carried(ulong unset) { return unset | -unset; }

CLDBG_HOT ulong cldbg_and_bits(ulong a, ulong a_unset, ulong b, ulong b_unset)
{
    return (a_unset | b_unset) & (a | a_unset) & (b | b_unset);
}

CLDBG_HOT ulong cldbg_product_bits(ulong a, ulong a_unset, ulong b, ulong b_unset)
{
    return cldbg_carried(cldbg_carried(a_unset) * (b | b_unset) | cldbg_carried(b_unset) * (a | a_unset));
}

CLDBG_COLD ulong cldbg_load_bits(CLDBG_C, cldbg_object o, ulong offset, uint size)
{
    ulong unset = 0;
    for (uint i = 0; i < size && o.traits & CLDBG_MARKED; i++)
        if (cldbg_mark(c, o, offset + i))
            unset |= (ulong)(uchar)~cldbg_set_bits(c, o, offset + i) << 8 * i;
    return unset;
}

// Refines the marks that a store has just left.
CLDBG_COLD void cldbg_store_bits(CLDBG_C, cldbg_object o, ulong offset, uint size, ulong unset)
{
    for (uint i = 0; i < size && o.traits & CLDBG_MARKED; i++) {
        if (i % CLDBG_GRAIN(o) == 0 && unset >> 8 * i << (64 - 8 * CLDBG_GRAIN(o)) == 0)
            cldbg_set_mark(c, o, offset + i, 0);
        cldbg_keep_set_bits(c, o, offset + i, ~unset >> 8 * i);
    }
}
