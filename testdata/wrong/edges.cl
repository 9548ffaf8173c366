// Finds edges: a Gaussian blur and then Sobel's operator, on a tile that a group shares.
//
// cldbg: --global 32,24 --local 8,8 --arg width=32 --arg height=24 --arg threshold=6.0f --arg 'out[768]'
// cldbg: --arg 'in[768]=(uchar4)(i*53%251, i*29%241, i%32*8, 255)'

#define TILE 8
#define HALO 2
#define WIDE (TILE + 2 * HALO)
#define BLURRED (TILE + 2)

constant float GAUSS[3] = {0.25f, 0.5f, 0.25f};

float luminance(uchar4 pixel)
{
    float4 colour = convert_float4(pixel);
    return 0.299f * colour.x + 0.587f * colour.y + 0.114f * colour.z;
}

// Pixels past the border repeat the nearest one.
float fetch(global const uchar4 *in, int x, int y, int width, int height)
{
    x = clamp(x, 0, width - 1);
    y = clamp(y, 0, height - 1);
    return luminance(in[y * width + x]);
}

float blur(local const float *grey, int x, int y)
{
    float sum = 0.0f;
    for (int j = 0; j < 3; j++) {
        float row = 0.0f;
        for (int i = 0; i < 3; i++)
            row += GAUSS[i] * grey[(y + j) * WIDE + x + i];
        sum += GAUSS[j] * row;
    }
    return sum;
}

float2 sobel(local const float *smooth, int x, int y)
{
    local const float *above = smooth + y * BLURRED + x;
    local const float *level = above + BLURRED;
    local const float *below = level + BLURRED;

    float left = above[0] + 2.0f * level[0] + below[0];
    float right = above[2] + 2.0f * level[2] + below[2];
    float top = above[0] + 2.0f * above[1] + above[2];
    float bottom = below[0] + 2.0f * below[1] + below[2];
    return (float2)(right - left, bottom - top);
}

// Weak edges fade out rather than vanish.
float soften(float strength, float threshold)
{
    if (strength >= threshold)
        return strength;
    float share = strength / threshold;
    return strength * share * share;
}

kernel void edges(global const uchar4 *in, global float *out, int width, int height, float threshold)
{
    local float grey[WIDE * WIDE];
    local float smooth[BLURRED * BLURRED];

    int lx = get_local_id(0);
    int ly = get_local_id(1);
    int lane = ly * TILE + lx;
    int left = get_group_id(0) * TILE - HALO;
    int top = get_group_id(1) * TILE - HALO;

    for (int at = lane; at < WIDE * WIDE; at += TILE * TILE) {
        int column = at % WIDE;
        int row = at / WIDE;
        grey[at] = fetch(in, left + column, top + row, width, height);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // The blurred tile has a halo of one pixel.
    for (int at = lane; at < BLURRED * BLURRED; at += TILE * TILE) {
#ifdef FIXED
        int column = at % BLURRED;
#else
        int column = min(at % BLURRED, TILE); // the bug
#endif
        int row = at / BLURRED;
        smooth[at] = blur(grey, column, row);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    float2 gradient = sobel(smooth, lx, ly);
    float strength = length(gradient) / 4.0f;
    float edge = soften(strength, threshold);

    // The result is a share of the brightest grey.
    out[y * width + x] = fmin(edge / 255.0f, 1.0f);
}
