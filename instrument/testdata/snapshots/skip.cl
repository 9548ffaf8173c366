// cldbg: --global 4 --local 4 --arg in[4] --arg out[4]
__kernel void k(__global const int *in, __global int *out)
{
    for (int i = 0; i < 2; i++) {
        out[get_global_id(0)] = in[i];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
