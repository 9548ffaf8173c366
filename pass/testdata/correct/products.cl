// NVIDIA's compiler fuses each of these products with an addition in another statement, which no probe may change.

float scaled(float x, float by) { return x * by; }
float shifted(float x, float by) { return x + by; }

// cldbg: --global 64 --arg in[192]=i*0.37f --arg out[256]
__kernel void across_statements(__global const float *in, __global float *out)
{
    int i = get_global_id(0);
    float a = in[i], b = in[i + 64], c = in[i + 128];
    float declared = a * b, copied = declared;
    float2 pair = (float2)(a, b) * 1.7f;
    float2 sums = pair + c;
    out[i] = copied + c;
    out[i + 64] = scaled(a, a) + b;
    out[i + 128] = shifted(c * c, a);
    out[i + 192] = sums.x / sums.y;
}
