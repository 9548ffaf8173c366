// cldbg: --global 4 --arg out[4]
__kernel void k(__global int *out)
{
    for (int i = 0; i < 2; i++)
        out[get_global_id(0)] += i;
}
