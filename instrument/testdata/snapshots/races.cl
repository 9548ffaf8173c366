// cldbg: --global 8 --local 4 --arg sum[1]
__kernel void k(__global int *sum)
{
    *sum += 1;
    atomic_inc(sum);
}
