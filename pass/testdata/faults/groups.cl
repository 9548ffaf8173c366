// cldbg: --global 16 --local 8 --arg out[16]
__kernel void missing_barrier(__global int *out)
{
    __local int tile[8];
    int l = get_local_id(0);
    tile[l] = l;
    out[get_global_id(0)] = tile[7 - l]; // want data-race: tile\[\d\] and work-item \d+ (reads|writes) it
}

// cldbg: --global 16 --local 8 --arg data[16]=i
__kernel void between_groups(__global int *data)
{
    int i = get_global_id(0);
    int v = data[15 - i]; // want data-race: in another group
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[i] = v;
}

// cldbg: --global 8 --local 8 --arg data[8]=i
__kernel void wrong_fence(__global int *data)
{
    int i = get_global_id(0);
    int v = data[7 - i];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = v; // want data-race: no barrier on global memory
}

// cldbg: --global 16 --local 8 --arg out[2]
__kernel void different_values(__global int *out)
{
    out[0] = 7;
    out[1] = get_global_id(0) / 15; // want data-race: writes out\[1\]
}

static int total(__local int *sums)
{
    barrier(CLK_LOCAL_MEM_FENCE); // want barrier-divergence x6: only 3 of the group's 8 .* missed by 10 work-items
    return sums[0];
}

// cldbg: --global 16 --local 8 --arg out[16]
__kernel void divergent_call(__global int *out)
{
    __local int sums[8];
    int l = get_local_id(0);
    sums[l] = l;
    out[get_global_id(0)] = l < 3 ? total(sums) : 0;
}

// cldbg: --global 8 --local 8 --arg out[8]
__kernel void divergent_loop(__global int *out)
{
    int l = get_local_id(0);
    for (int k = l; k < 12; k += 8) {
        out[l] += k;
        barrier(CLK_GLOBAL_MEM_FENCE); // want barrier-divergence x4: only 4
    }
}

// cldbg: --global 16 --local 8 --arg out[16] --arg n=3
__kernel void endless_with_barriers(__global int *out, int n)
{
    int sum = 0;
    for (int step = n; step >= 0; step /= 2) { // want endless-loop x16: same step
        for (int k = 0; k < get_local_id(0); k++)
            sum += k;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
}

// cldbg: --global 4 --local 4 --arg flag[1] --timeout 500ms
__kernel void spins(volatile __global int *flag)
{
    while (*flag == 0) // want endless-loop: still running
        ;
}

// cldbg: --global 8 --local 8 --arg in[8]=i --arg out[8]
__kernel void use_before_wait(__global const int *in, __global int *out)
{
    __local int tile[8];
    event_t e = async_work_group_copy(tile, in, 8, 0);
    out[get_global_id(0)] = tile[get_local_id(0)]; // want async-copy: asynchronous copy
    wait_group_events(1, &e);
}

// cldbg: --global 8 --local 8 --arg in[8]=i
__kernel void never_waits(__global const int *in)
{
    __local int tile[8];
    async_work_group_copy(tile, in, 8, 0); // want async-copy: without a wait
}

// cldbg: --global 8 --local 8 --arg in[16]=i
__kernel void copies_too_much(__global const int *in)
{
    __local int tile[8];
    event_t e = async_work_group_copy(tile, in, 16, 0); // want out-of-bounds: write to tile\[8\]
    wait_group_events(1, &e);
}

// cldbg: --global 16 --local 8 --arg out[16] --timeout 1s
__kernel void endless_unprovably(__global int *out)
{
    ulong sum = 0;
    for (ulong step = 1; step != 0; step += 2) { // want endless-loop: still running
        for (int k = 0; k < get_local_id(0); k++)
            sum += k * step;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
}

// cldbg: --global 8 --local 8
__kernel void divergent_goto(void)
{
    int i = 0;
again:
    barrier(CLK_LOCAL_MEM_FENCE); // want barrier-divergence x6
    if (++i < get_local_id(0))
        goto again;
}

// cldbg: --global 8 --local 8 --arg out[8]
__kernel void races_between_arms(__global int *out)
{
    __local int tile[8], flags[8];
    int l = get_local_id(0);
    tile[l] = flags[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 4)
        tile[l] = 0; // want data-race: tile
    else
        out[l] = tile[l - 4];
    for (int k = 0; k < 2; k++) {
        out[l] += flags[7 - l]; // want data-race: flags
        barrier(CLK_LOCAL_MEM_FENCE);
        flags[l] = k;
        if (out[l] >= 0)
            continue;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// cldbg: --global 4 --local 4 --arg out[4]
__kernel void group_smaller_than_tile(__global int *out)
{
    __local int tile[8];
    int l = get_local_id(0);
    tile[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = tile[l + 1]; // want uninitialized x1: tile
}

// cldbg: --global 8 --local 8 --arg in[16]=i --arg out[8]
__kernel void barrier_is_no_wait(__global const int *in, __global int *out)
{
    __local int first[8], second[8];
    event_t a = async_work_group_copy(first, in, 8, 0), b = async_work_group_copy(second, in + 8, 8, 0);
    wait_group_events(1, &a);
    barrier(CLK_LOCAL_MEM_FENCE);
    int l = get_local_id(0);
    out[l] = first[l];
    out[l] += second[l]; // want async-copy x8: read of second\[0\] before wait
    wait_group_events(1, &b);
}

__attribute__((reqd_work_group_size(16, 1, 1))) __kernel void diverges_in_any_launch(void)
{
    if (get_local_id(0) < 8)
        barrier(CLK_LOCAL_MEM_FENCE); // want barrier-divergence: ^error
}

// cldbg: --global 4,4 --local 2,2 --arg smaller[2,2] --arg same[2,2] --arg copy[4,4]
__kernel void shares_pixels(__write_only image2d_t smaller, __write_only image2d_t same, __write_only image2d_t copy)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(copy, at, at.x);
    write_imagef(same, at / 2, 1.0f);
    write_imagef(smaller, (int2)(at.x / 2, at.y / 2), at.x); // want data-race: writes pixel \([01], [01]\) of smaller
}

// Not a fault, but PoCL miscompiles the text as written, so it cannot be among the correct kernels.
// cldbg: --global 8 --local 8 --arg in[8]=i --arg n=4
__kernel void loops_differ_past_a_barrier(__global const int *in, int n)
{
    int l = get_local_id(0), sum = 0, i = 0;
    do {
        if (n == 0)
            barrier(CLK_LOCAL_MEM_FENCE);
        sum += in[l];
    } while (++i < l);
    assert(sum == l * l);
}

// cldbg: --global 8 --local 8 --arg in[8]=i --arg out[8]
__kernel void wait_is_no_barrier(__global const int *in, __global int *out)
{
    __local int copied[8], other[8];
    int l = get_local_id(0);
    other[l] = l;
    event_t e = async_work_group_copy(copied, in, 8, 0);
    wait_group_events(1, &e);
    out[l] = copied[7 - l] + other[7 - l]; // want data-race: other
}

// cldbg: --global 8 --local 8 --arg in[16]=i --arg out[8]
__kernel void reuses_what_a_copy_needs(__global const int *in, __global int *out)
{
    __local int source[8], twice[8], reused[8];
    int l = get_local_id(0);
    for (int round = 0; round < 70; round++) {
        event_t e = async_work_group_copy(reused, in, 8, 0);
        wait_group_events(1, &e);
    }
    source[l] = reused[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t events[] = {async_work_group_copy(out, source, 8, 0), async_work_group_copy(twice, in, 8, 0), 0};
    events[2] = async_work_group_copy(twice, in + 8, 8, 0); // want async-copy: twice\[0\] before wait.*copy that writes it
    barrier(CLK_LOCAL_MEM_FENCE);
    source[l] = reused[l]; // want async-copy: source\[0\] before wait.*copy that reads it
    wait_group_events(3, events);
}
