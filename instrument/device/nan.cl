// NaNs. A quick survey only notices that one reached global memory. The next
// one writes the site that makes each NaN into its payload, which copies then
// carry for free. Arithmetic may drop a payload, so each operation restores it.
//
// An origin is 0 for a number, 1 for a NaN that came from outside, else the site plus 2.

CLDBG_HOT uint cldbg_origin_float(float x)
{
    uint bits = as_uint(x) & 0x7fffffffu;
    return bits <= 0x7f800000u ? 0 : bits >> 18 == 0x1ffa ? bits & 0x3ffff : 1;
}

CLDBG_HOT float cldbg_tag_float(float x, uint origin) { return origin > 1 ? as_float(0x1ffau << 18 | origin) : x; }

#if CLDBG_DOUBLE
CLDBG_HOT uint cldbg_origin_double(double x)
{
    ulong bits = as_ulong(x) & 0x7ffffffffffffffful;
    return bits <= 0x7ff0000000000000ul ? 0 : bits >> 32 == 0x7ffd0000u ? (uint)bits : 1;
}

CLDBG_HOT double cldbg_tag_double(double x, uint origin) { return origin > 1 ? as_double(0x7ffd0000ul << 32 | origin) : x; }
#endif

#if CLDBG_NAN_ORIGINS
// Returns the origin to give an operation's result, or 0 to leave it.
CLDBG_HOT uint cldbg_inherit(CLDBG_C, uint result, uint operands, uint site, ulong left, ulong right)
{
    if (result != 1 || operands)
        return result == 1 ? operands : 0;
    if (c->spoiled)
        return 0;
    c->nans[site % 8].site = site + 2;
    c->nans[site % 8].left = left;
    c->nans[site % 8].right = right;
    return site + 2;
}
#endif

CLDBG_HOT void cldbg_store_nan(CLDBG_C, uint origin, uint store)
{
#if CLDBG_NAN_ORIGINS
    uint site = origin - 2;
    if (site < CLDBG_SITES) {
        cldbg_fault(c, site, CLDBG_SPOILED_UNSET, 0, store, c->nans[site % 8].site == origin, 2);
        cldbg_operand(c, c->nans[site % 8].left);
        cldbg_operand(c, c->nans[site % 8].right);
    }
#else
    c->suspects |= origin ? CLDBG_SUSPECT_NAN : 0;
#endif
}
