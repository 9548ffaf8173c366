// cldbg: --global 8 --local 8 --arg 'in[8]=i*10' --arg 'out[8]'
kernel void mirror(global const int *in, global int *out)
{
    local int tile[8];
    int lid = get_local_id(0);
    tile[lid] = in[lid] + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    int other = tile[7 - lid];
    // marker
    out[lid] = other;
}
