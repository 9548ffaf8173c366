#define GROUP 256

// Sorts each group's keys by their scrambled value, in local memory.
__kernel void bitonic(__global uint *keys)
{
    __local uint held[GROUP];
    uint lid = get_local_id(0), gid = get_global_id(0);
    held[lid] = keys[gid] * 2654435761u;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint run = 2; run <= GROUP; run *= 2) {
        for (uint gap = run / 2; gap > 0; gap /= 2) {
            uint other = lid ^ gap;
            if (other > lid) {
                uint a = held[lid], b = held[other];
                if ((a > b) == ((lid & run) == 0)) {
                    held[lid] = b;
                    held[other] = a;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    keys[gid] = held[lid];
}
