#define GROUP 8

float blend(float left, float middle, float right)
{
    return (left + 2 * middle + right) / 4;
}

// cldbg: --global 32 --local 8 --arg 'in[32]=i*i' --arg 'out[32]'
kernel void smooth(global const float *in, global float *out)
{
    local float tile[GROUP];
    int gid = get_global_id(0);
    int lid = get_local_id(0);

    tile[lid] = in[gid];
    barrier(CLK_LOCAL_MEM_FENCE);

    int before = max(lid - 1, 0);
    int after = min(lid + 1, GROUP);
    float value = blend(tile[before], tile[lid], tile[after]);
    if (value > 500)
        value = 500;
    out[gid] = value;
}
