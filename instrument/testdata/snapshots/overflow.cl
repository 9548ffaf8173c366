// cldbg: --global 1 --arg a[2]
__kernel void k(__global int *a)
{
    a[0] += a[1] * 3;
}
