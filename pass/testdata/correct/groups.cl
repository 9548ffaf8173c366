static int reduce(__local int *scratch, int v)
{
    int l = get_local_id(0);
    scratch[l] = v;
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < step)
            scratch[l] += scratch[l + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    v = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return v;
}

// The group agrees on every branch, but no analysis can tell.
// cldbg: --global 32 --local 8 --arg in[32]=i*7%13 --arg out[32] --arg scratch[8]
__kernel void agreeing(__global const int *in, __global int *out, __local int *scratch)
{
    int i = get_global_id(0), v = in[i];
    if (i >= 24)
        return;
    if (get_local_id(0) == 0 && v > 100)
        return;
    while (reduce(scratch, v) > 8)
        v /= 2;
    switch (i / 8) {
    case 0:
        v += reduce(scratch, i);
        break;
    case 1:
        v = -v;
    default:
        v += i < 16 && reduce(scratch, 1);
    }
    out[i] = v;
}

// cldbg: --global 32 --local 8 --arg in[32]=i*7%13 --arg bins[4] --arg sum[1] --arg flag[1]
__kernel void atomics(__global const int *in, __global int *bins, __global float *sum, __global int *flag)
{
    __local int counts[4];
    int l = get_local_id(0);
    if (l < 4)
        counts[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counts[in[get_global_id(0)] & 3]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 4)
        atomic_add(bins + l, counts[l]);
    uint old;
    do
        old = as_uint(*sum);
    while (atomic_cmpxchg((__global uint *)sum, old, as_uint(as_float(old) + 1)) != old);
    *flag = 1;
}

// cldbg: --global 16 --local 8 --arg in[32]=i --arg out[16]
__kernel void copies(__global const float2 *in, __global float2 *out)
{
    __local float2 tile[8];
    int l = get_local_id(0), first = get_group_id(0) * 8;
    event_t e = async_work_group_strided_copy(tile, in + first, 8, 2, 0);
    wait_group_events(1, &e);
    tile[l].y *= 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    e = async_work_group_copy(out + first, tile, 8, 0);
    wait_group_events(1, &e);
}

// cldbg: --global 8 --local 8 --arg out[8]
__kernel void jumps_between_barriers(__global int *out)
{
    int l = get_local_id(0), i = 0;
again:
    out[l] += 1;
    if (++i < l)
        goto again;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l % 2)
        goto past;
    out[l] += 2;
past:
    barrier(CLK_LOCAL_MEM_FENCE);
}
