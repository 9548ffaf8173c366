#define TILE 16
#define RADIUS 4

__constant float weights[2 * RADIUS + 1] = {0.02f, 0.06f, 0.12f, 0.18f, 0.24f, 0.18f, 0.12f, 0.06f, 0.02f};

// The horizontal pass of a separable blur. Each group keeps its tile and a halo on either side in local memory.
__kernel void convolve(__global const float *in, __global float *out, int width, int height)
{
    __local float tile[TILE][TILE + 2 * RADIUS];
    int lx = get_local_id(0), ly = get_local_id(1);
    int x = get_global_id(0), y = get_global_id(1);
    __global const float *row = in + y * width;
    tile[ly][lx + RADIUS] = row[x];
    if (lx < RADIUS) {
        tile[ly][lx] = x >= RADIUS ? row[x - RADIUS] : 0.0f;
        tile[ly][lx + TILE + RADIUS] = x + TILE < width ? row[x + TILE] : 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.0f;
    for (int k = -RADIUS; k <= RADIUS; k++)
        sum += weights[RADIUS + k] * tile[ly][lx + RADIUS + k];
    if (x < width && y < height)
        out[y * width + x] = sum;
}
