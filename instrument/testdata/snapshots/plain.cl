// cldbg: --global 4 --arg x[4]
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__kernel void k(__global half *x)
{
#pragma unroll 2
    for (int i = 0; i < 2; i++)
        x[get_global_id(0)] = sqrt(x[get_global_id(0)]);
}
