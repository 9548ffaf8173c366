// cldbg: --global 4 --arg out[4]
__kernel void k(__global int *out)
{
    int word;
    word &= 0xff00;
    out[get_global_id(0)] = word & 1;
}
