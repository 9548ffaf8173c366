// cldbg: --global 64 --local 32 --arg 'in[2048]=i' --arg 'out[64]' --arg n=64
kernel void strided(global const float *in, global float *out, int n)
{
    int gid = get_global_id(0);
    float sum = in[gid * 32];
    for (int k = 0; k < gid % 4; k++)
        sum += k;
    if (n < 0)
        sum = 0;
    out[gid] = sum;
}
