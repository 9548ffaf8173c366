// A prefix sum with a data race: a work-item may update its element while its
// neighbour is still reading it. Many devices give the right answer all the same.

// cldbg: --global 32 --local 32 --arg 'in[32]=1' --arg 'out[32]' --arg 'sums[32]'
__kernel void scan(__global const int *in, __global int *out, __local int *sums)
{
    int lid = get_local_id(0);
    sums[lid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int back = 1; back < get_local_size(0); back *= 2) {
        int earlier = lid >= back ? sums[lid - back] : 0;
        sums[lid] += earlier;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sums[lid];
}
