// A large kernel is cut into functions at its barriers. What the checks know must pass from each to the next.

#define TWICE(s) s s
#define OFTEN(s) TWICE(TWICE(TWICE(TWICE(TWICE(s)))))

// cldbg: --global 8 --local 8 --arg in[8]=i --arg few[4] --arg out[16]
__kernel void across_a_barrier(__global const int *in, __global const int *few, __global uint *out)
{
    __local uint tile[8];
    int lane = get_local_id(0), unset;
    uint x = 0, partly[2];
    __global const int *from = lane == 7 ? few : in;
    OFTEN(x = x * 3 + in[(x + lane) & 7];)
    if (lane > 0)
        unset = 1;
    partly[0] = tile[lane] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    OFTEN(x = x * 3 + tile[(x + lane) & 7];)
    if (lane == 7)
        x += from[lane]; // want out-of-bounds x1: few\[7\]
    out[lane] = unset; // want uninitialized x1
    out[8 + lane] = x + partly[lane == 3]; // want uninitialized x1
}
