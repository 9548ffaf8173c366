// Faults that a driver's optimiser has hidden from the probes.

// cldbg: --global 8 --local 8 --arg out[8] --arg n=5
kernel void counter_over_barrier(global int *out, int n)
{
    int steps = 0;
    while (steps < get_local_id(0))
        steps++;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[steps - 1] = n; // want out-of-bounds x1: write to out\[-1\]
}

// cldbg: --global 8 --local 8 --arg out[8] --arg n=5
kernel void return_before_barrier(global int *out, int n)
{
    local int tile[8];
    int id = get_local_id(0);
    if (id >= n)
        return;
    tile[id] = id;
    barrier(CLK_LOCAL_MEM_FENCE); // want barrier-divergence x5
    out[id] = tile[0];
}

// cldbg: --global 8 --local 8 --arg out[8] --arg n=5
kernel void all_fail_after_loop_with_exits(global int *out, int n)
{
    for (int round = 0; round < n; round++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (out[round])
            break;
    }
    assert(n == 4); // want assert x8
}
