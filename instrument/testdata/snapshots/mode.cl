// cldbg: --global 1 --arg a[1]
__kernel void k(__global int *a)
{
    a[0] = 1;
}
