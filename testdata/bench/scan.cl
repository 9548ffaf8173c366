#define GROUP 256

// The inclusive prefix sum of each group's elements, and each group's total.
__kernel void scan(__global const uint *in, __global uint *out, __global uint *totals)
{
    __local uint sums[GROUP];
    int lid = get_local_id(0), gid = get_global_id(0);
    sums[lid] = in[gid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int reach = 1; reach < GROUP; reach *= 2) {
        uint before = lid >= reach ? sums[lid - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[lid] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[gid] = sums[lid];
    if (lid == GROUP - 1)
        totals[get_group_id(0)] = sums[lid];
}
