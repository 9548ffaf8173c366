// cldbg: --global 64 --local 32 --arg 'in[64]=i-40' --arg 'out[64]'
kernel void ring(global const float *in, global float *out)
{
    local float tile[32];
    int lid = get_local_id(0), gid = get_global_id(0);
    tile[lid] = in[gid];
    float sum = 0;
    for (int i = 0; i < 3; i++)
        sum += tile[(lid + i * 5) % 32];
    out[gid + 63 * (gid == 41)] = sum;
}
