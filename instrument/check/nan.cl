// NaNs. A quick survey only notices that one reached global memory. The next
// one writes the operation that makes each NaN into its payload, which copies then
// carry for free. Arithmetic may drop a payload, so each operation restores it.
//
// An origin is 0 for a number, 1 for a NaN that came from outside, else the number of its maker plus 2.

CLDBG_HOT uint cldbg_origin_half(ushort x)
{
    uint bits = x & 0x7fff;
    return bits <= 0x7c00 ? 0 : bits > 0x7e01 && bits < 0x7fff ? bits & 0x1ff : 1;
}

CLDBG_HOT ushort cldbg_tag_half(ushort x, uint origin) { return !origin ? x : origin > 1 && origin < 0x1ff ? 0x7e00 | origin : 0x7e00; }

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
// The site of each maker, and last one that is never reported.
__constant uint cldbg_nan_sites[] = {CLDBG_NAN_SITES};

// Returns the origin to give an operation's result, or 0 to leave it.
CLDBG_HOT uint cldbg_inherit(CLDBG_C, uint result, uint operands, uint maker, bool spoilable, ulong left, ulong right)
{
    if (result != 1 || operands)
        return result == 1 ? operands : 0;
    if (spoilable && c->spoiled) {
        if (!(c->spoiled & CLDBG_SPOILER_REPORTED))
            cldbg_limit(c, CLDBG_LIMIT_SUPPRESSED);
        return 0;
    }
    c->nans[maker % 8].origin = maker + 2;
    c->nans[maker % 8].left = left;
    c->nans[maker % 8].right = right;
    return maker + 2;
}
#endif

CLDBG_HOT void cldbg_store_nan(CLDBG_C, uint origin, uint store)
{
#if CLDBG_NAN_ORIGINS
    uint maker = origin - 2;
    if (maker < sizeof cldbg_nan_sites / sizeof(uint)) {
        cldbg_fault(c, cldbg_nan_sites[maker], CLDBG_SPOILED_UNSET, 0, store, c->nans[maker % 8].origin == origin, 2);
        cldbg_operand(c, c->nans[maker % 8].left);
        cldbg_operand(c, c->nans[maker % 8].right);
    }
#else
    c->suspects |= origin ? CLDBG_SUSPECT_NAN : 0;
#endif
}
