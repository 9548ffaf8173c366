// cldbg: --global 1 --arg x[3]
__kernel void k(__global float *x)
{
    x[0] = clamp(x[0], x[1], x[2]);
}
