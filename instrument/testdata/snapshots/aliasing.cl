// cldbg: --global 1 --arg a[1]
void copy(__global int *restrict to, __global int *from) { *to = *from; }

__kernel void k(__global int *a)
{
    copy(a, a);
}
