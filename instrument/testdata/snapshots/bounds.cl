// cldbg: --global 4 --arg a[4]
__kernel void k(__global int *a)
{
    const int offsets[2] = {0, 1};
    a[offsets[a[0]]] = 0;
}
