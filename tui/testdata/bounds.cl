float scale(float value, float by)
{
    float scaled = value * by;
    return scaled;
}

// cldbg: --global 64 --local 32 --arg 'in[62]=i' --arg 'out[64]' --arg n=60
kernel void bounds(global const float *in, global float *out, int n)
{
    int gid = get_global_id(0);
    assert(gid < n);
    float value = in[gid];
    out[gid] = scale(value, 2);
}
