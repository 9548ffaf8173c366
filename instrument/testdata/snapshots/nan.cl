// cldbg: --global 4 --arg x[4]
__kernel void k(__global float *x)
{
    x[get_global_id(0)] = sqrt(x[get_global_id(0)]);
}
