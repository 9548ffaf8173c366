// The guard proves the store and the first load, and out needs no shadow.
// cldbg: --global 64 --local 32 --arg in[60] --arg picks[60] --arg out[60] --arg n=60
__kernel void gather(__global const float *in, __global const int *picks, __global float *out, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    float sum;
#pragma unroll 2
    for (int k = 0; k < 4; k++)
        sum += in[picks[i] / k] * 0.5f;
    out[i] = sum;
}
