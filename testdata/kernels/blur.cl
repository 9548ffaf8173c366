// Blurs a row of samples, then looks the result up in a tone curve.
// Bright samples index one past the curve. `why slot` shows how they get there.

#define STEPS 16

__constant float curve[STEPS] = {
    0.00f, 0.16f, 0.28f, 0.38f, 0.47f, 0.55f, 0.62f, 0.68f,
    0.74f, 0.79f, 0.84f, 0.88f, 0.92f, 0.95f, 0.98f, 1.00f,
};

float sample(__global const float *row, int x, int width)
{
    return row[clamp(x, 0, width - 1)];
}

// cldbg: --global 64,32 --local 8,8 --arg width=64 --arg 'out[2048]'
// cldbg: --arg 'in[2048]=min(1.0f, 1.1f / (1 + ((i%64-40)*(i%64-40) + (i/64-12)*(i/64-12)) / 120.0f))'
__kernel void blur(__global const float *in, __global float *out, int width)
{
    int x = get_global_id(0), y = get_global_id(1);
    __global const float *row = in + y * width;

    float4 taps = (float4)(0.25f, 0.5f, 0.25f, 0.0f);
    float sum = taps.x * sample(row, x - 1, width);
    sum += taps.y * sample(row, x, width);
    sum += taps.z * sample(row, x + 1, width);

    // marker: blurred
    int slot = (int)(sum * STEPS);
    out[y * width + x] = curve[slot];
}
