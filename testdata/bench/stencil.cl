// One explicit step of the heat equation on an n by n plate whose edge is held fixed.
__kernel void stencil(__global const float *now, __global float *next, float rate, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    int at = y * n + x;
    float centre = now[at];
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
        float around = now[at - 1] + now[at + 1] + now[at - n] + now[at + n];
        centre += rate * (around - 4.0f * centre);
    }
    next[at] = centre;
}
