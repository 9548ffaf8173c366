// The totals of all work-items' counters. The list in the parameters is the usual counts: for each counter, a word
// for each lane of a group. The bulk memory has a tally for each: a sum of 64 bits for each stripe, and then a word for each.

#if CLDBG_WIDE_TALLIES
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

#define cldbg_usual(c, counter) \
    ((__global const uint *)&CLDBG_LIST(0))[(counter) * (uint)c->params[CLDBG_P_LANES] + c->lane]

// The load may be cached, since an old value only costs an atomic.
CLDBG_HOT void cldbg_raise(__global uint *most, uint value)
{
    if (value > *most)
        atomic_max(most, value);
}

// Adds what a count has more than the usual one.
CLDBG_TALLY void cldbg_tally(__global uint *tally, uint stripe, uint stripes, ulong count, uint usual, uint item)
{
    ulong more = count - usual;
#if CLDBG_WIDE_TALLIES
    atom_add((__global ulong *)tally + stripe, more);
#else
    uint low = (uint)more;
    uint high = (uint)(more >> 32) + (atomic_add(tally + 2 * stripe, low) + low < low);
    if (high)
        atomic_add(tally + 2 * stripe + 1, high);
#endif
    if (!usual)
        cldbg_raise(tally + 2 * stripes + stripe, ~item);
}
