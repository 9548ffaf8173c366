// The totals of all work-items' counters. The list in the parameters is the usual counts: for each counter, a word
// for each lane of a group. The bulk memory has a tally for each, in three rows with a word for each stripe.

#define cldbg_usual(c, counter) \
    ((__global const uint *)&CLDBG_LIST(0))[(counter) * (uint)c->params[CLDBG_P_LANES] + c->lane]

CLDBG_HOT void cldbg_raise(volatile __global uint *most, uint value)
{
    if (value > *most)
        atomic_max(most, value);
}

// Adds what a count has more than the usual one, in two words since not every device has atomics of 64 bits.
CLDBG_COLD void cldbg_tally(volatile __global uint *tally, uint stripes, ulong count, uint usual, uint item)
{
    ulong more = count - usual;
    uint low = (uint)more;
    uint high = (uint)(more >> 32) + (atomic_add(tally, low) + low < low);
    if (high)
        atomic_add(tally + stripes, high);
    if (!usual)
        cldbg_raise(tally + 2 * stripes, ~item);
}
