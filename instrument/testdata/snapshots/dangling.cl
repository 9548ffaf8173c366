// cldbg: --global 1 --arg a[1]
__kernel void k(__global int *a)
{
    int *p;
    {
        int inner = 1;
        p = &inner;
    }
    *a = *p;
}
