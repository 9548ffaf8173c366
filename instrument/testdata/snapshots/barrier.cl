// cldbg: --global 8 --local 8 --arg counts[8]
__kernel void k(__global const int *counts)
{
    for (int i = counts[get_local_id(0)]; i > 0; i--)
        barrier(CLK_LOCAL_MEM_FENCE);
}
