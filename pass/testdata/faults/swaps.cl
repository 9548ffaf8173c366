// A compare-and-swap that fails only reads.

// cldbg: --global 4 --local 4 --arg good[1] --arg bad[1] --arg out[4]
kernel void one_winner(global int *good, global int *bad, global int *out)
{
    int l = get_local_id(0), seen = 0;
    if (atomic_cmpxchg(good, 0, 1) == 0)
        seen = *good;
    seen += *bad; // want data-race: bad
    atomic_cmpxchg(bad, 0, 1);
    out[l] = seen;
}

// cldbg: --global 16 --local 4 --arg good[4] --arg also[4] --arg third[4] --arg acts[4] --arg other[4] --arg out[16]
kernel void test_before_swap(global int *good, global int *also, global int *third, global int *acts, global int *other, global int *out)
{
    int key = get_global_id(0) + 1, h = key % 4;
    if (good[h] == 0)
        atomic_cmpxchg(&good[h], 0, key);
    if (!also[h] && atomic_cmpxchg(also + h, 0, key) == 0)
        out[key - 1] = 1;
    if (third[h] == 0) {
        if (atomic_cmpxchg(third + h, 0, key) == 0)
            out[key - 1] = 2;
    }
    if (acts[h] == 0) { // want data-race: acts
        atomic_cmpxchg(acts + h, 0, key);
        out[key - 1] = 3;
    }
    if (other[h ^ 1] == 0) // want data-race: other
        atomic_cmpxchg(other + h, 0, key);
}

// cldbg: --global 4 --local 4 --arg out[2]
kernel void swapped_after_the_acquire(global int *out)
{
    local int good, bad;
    int l = get_local_id(0);
    if (l == 0)
        good = bad = 0;
    for (int turn = 0; turn < 4; turn++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (turn == l && (atomic_cmpxchg(&good, l, l + 1) != l || atomic_cmpxchg(&bad, l, l + 1) != l))
            out[0] = -1;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (l == 0)
        out[0] = bad; // want data-race: bad
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == 0)
        out[1] = good;
}
