// cldbg: --global 1 --arg x[1] --arg a[1]
__kernel void k(__global float *x, __global uchar *a)
{
    *a = *x;
}
