#define RADIUS 2

__constant float taps[2 * RADIUS + 1] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

// A 5 by 5 Gaussian blur of a grey picture, whose edge pixels repeat outwards.
__kernel void filter(__global const uchar *in, __global uchar *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0.0f;
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        int row = clamp(y + dy, 0, height - 1);
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            int column = clamp(x + dx, 0, width - 1);
            sum += taps[dy + RADIUS] * taps[dx + RADIUS] * in[row * width + column];
        }
    }
    out[y * width + x] = (uchar)(sum + 0.5f);
}
