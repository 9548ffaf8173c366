float twice(float x) {
    float y = 2 * x;
    return y;
}

// cldbg: --global 4096 --local 64 --arg 'in[4096]=i' --arg 'out[4096]' --arg n=4096
kernel void scale(global const float *in, global float *out, int n) {
    int gid = get_global_id(0);
    float2 pair = (float2)(in[gid], 1);
    float sum = twice(pair.x);
    sum += pair.y;
    assert(gid < n);
    out[gid] = sum;
}
