// Only some work-items may reach the barrier, so the group runs in lockstep.
// cldbg: --global 8 --local 8 --arg counts[8]
__kernel void lockstep(__global const int *counts)
{
    __local int last;
    for (int i = counts[get_local_id(0)]; i > 0; i--) {
        last = i;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
