#define GROUP 256
#define BITS 4

// The number of set flags before this work-item's. The total is left in the last element.
uint count_before(__local uint *counts, uint flag)
{
    uint lid = get_local_id(0);
    counts[lid] = flag;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint offset = 1; offset < GROUP; offset <<= 1) {
        uint more = lid >= offset ? counts[lid - offset] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        counts[lid] += more;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return counts[lid] - flag;
}

// One pass of a radix sort: each group orders its keys by one digit, a bit at a time.
__kernel void radix(__global const uint *in, __global uint *out, uint shift)
{
    __local uint keys[GROUP], counts[GROUP];
    uint lid = get_local_id(0), key = in[get_global_id(0)];
    for (uint bit = shift; bit < shift + BITS; bit++) {
        uint zero = (key >> bit & 1) == 0;
        uint before = count_before(counts, zero), zeros = counts[GROUP - 1];
        keys[zero ? before : zeros + lid - before] = key;
        barrier(CLK_LOCAL_MEM_FENCE);
        key = keys[lid];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = key;
}
