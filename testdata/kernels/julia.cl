// A correct kernel with no launch flags: cldbg assumes a launch and shows it.
// At the marker, `across steps` draws the set in the work-item grid.

__kernel void julia(__global int *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    const float2 c = (float2)(-0.8f, 0.156f);
    float2 z = (float2)(3.2f * x / width - 1.6f, 2.0f * y / height - 1.0f);
    int steps = 0;
    while (steps < 100 && dot(z, z) < 4.0f) {
        z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
        steps++;
    }

    // marker
    out[y * width + x] = steps;
}
