// One step of a D2Q9 lattice Boltzmann solver, in a channel with a round obstacle.
// Each cell pulls from its neighbours, and then relaxes towards equilibrium.
//
// cldbg: --global 32,16 --local 8,8 --arg nx=32 --arg ny=16 --arg omega=1.2f --arg push=1e-4f
// cldbg: --arg 'cells[4608]=0.1f+i*17%13*0.002f' --arg 'next[4608]' --arg 'out[512]'

#define Q 9

constant int CX[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constant int CY[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant int OPPOSITE[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
constant float WEIGHT[Q] = {
    4.0f / 9,
    1.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 9,
    1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36,
};

// What a cell's populations add up to.
typedef struct {
    float density;
    float2 velocity;
} moments;

// Each direction has a plane of its own, so that neighbours read neighbouring words.
int index_of(int q, int x, int y, int nx, int ny)
{
    return (q * ny + y) * nx + x;
}

// The channel is periodic along x.
int wrap(int x, int nx)
{
    if (x < 0)
#ifdef FIXED
        return x + nx;
#else
        return x + nx - 1; // the bug
#endif
    if (x >= nx)
        return x - nx;
    return x;
}

bool is_solid(int x, int y, int nx, int ny)
{
    if (y < 0 || y >= ny)
        return true;
    int dx = x - nx / 4;
    int dy = y - ny / 2;
    int radius = ny / 6;
    return dx * dx + dy * dy <= radius * radius;
}

moments moments_of(const float *f)
{
    float density = 0.0f;
    float2 momentum = (float2)(0.0f);
    for (int q = 0; q < Q; q++) {
        density += f[q];
        momentum += f[q] * (float2)(CX[q], CY[q]);
    }
    moments m = {density, momentum / density};
    return m;
}

float equilibrium(int q, moments m)
{
    float along = CX[q] * m.velocity.x + CY[q] * m.velocity.y;
    float square = dot(m.velocity, m.velocity);
    return WEIGHT[q] * m.density * (1.0f + 3.0f * along + 4.5f * along * along - 1.5f * square);
}

kernel void lattice(global const float *cells, global float *next, global float *out,
                    int nx, int ny, float omega, float push)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= nx || y >= ny)
        return;

    if (is_solid(x, y, nx, ny)) {
        for (int q = 0; q < Q; q++)
            next[index_of(q, x, y, nx, ny)] = 0.0f;
        out[y * nx + x] = 0.0f;
        return;
    }

    // What would come out of a wall is what went into it.
    float f[Q];
    for (int q = 0; q < Q; q++) {
        int from_x = wrap(x - CX[q], nx);
        int from_y = y - CY[q];
        if (is_solid(from_x, from_y, nx, ny))
            f[q] = cells[index_of(OPPOSITE[q], x, y, nx, ny)];
        else
            f[q] = cells[index_of(q, from_x, from_y, nx, ny)];
    }

    moments m = moments_of(f);
    for (int q = 0; q < Q; q++) {
        float force = 3.0f * WEIGHT[q] * CX[q] * push;
        float relaxed = f[q] + omega * (equilibrium(q, m) - f[q]);
        next[index_of(q, x, y, nx, ny)] = relaxed + force;
    }
    out[y * nx + x] = length(m.velocity);
}
