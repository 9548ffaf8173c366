// cldbg: --global 1 --arg a[2]
__kernel void k(__global uint2 *a)
{
    a[0] <<= a[1];
}
