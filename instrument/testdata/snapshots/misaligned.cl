// cldbg: --global 1 --arg bytes[8]
__kernel void k(__global uchar *bytes)
{
    *(__global int *)(bytes + 1) = 0;
}
