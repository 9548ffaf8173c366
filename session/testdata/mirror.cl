// cldbg: --global 16 --local 8 --arg 'in[16]=i' --arg 'out[16]' --arg limit=14
kernel void mirror(global const float *in, global float *out, int limit)
{
    local float tile[8];
    int gid = get_global_id(0), lid = get_local_id(0);
    float mine = in[gid] * 2;
    tile[lid] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    float theirs = tile[7 - lid];
    assert(gid < limit);
    out[gid] = theirs + in[gid + 1];
}
