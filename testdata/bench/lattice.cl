#define SPEEDS 9

__constant int ex[SPEEDS] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int ey[SPEEDS] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant float share[SPEEDS] = {4.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};

// One D2Q9 lattice-Boltzmann step on a periodic n by n grid: each cell pulls from its neighbours, and then collides.
__kernel void lattice(__global const float *now, __global float *next, float omega, int n)
{
    int x = get_global_id(0), y = get_global_id(1), cells = n * n;
    float f[SPEEDS];
    float density = 0.0f, ux = 0.0f, uy = 0.0f;
    for (int k = 0; k < SPEEDS; k++) {
        int from_x = (x - ex[k] + n) % n, from_y = (y - ey[k] + n) % n;
        f[k] = now[k * cells + from_y * n + from_x];
        density += f[k];
        ux += ex[k] * f[k];
        uy += ey[k] * f[k];
    }
    ux /= density;
    uy /= density;
    for (int k = 0; k < SPEEDS; k++) {
        float along = 3.0f * (ex[k] * ux + ey[k] * uy);
        float settled = share[k] * density * (1.0f + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy));
        next[k * cells + y * n + x] = f[k] + omega * (settled - f[k]);
    }
}
