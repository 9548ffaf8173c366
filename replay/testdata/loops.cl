typedef struct { float3 at; uchar tag; uint *counter; } body;

uint churn(uint *cells, uint count, uint x)
{
    for (uint j = 0; j < count; j++) {
        if ((x ^ j) % 5 == 0)
            break;
        cells[(x + j) % 16] += j;
    }
    return x * 1664525u + 1013904223u;
}

// cldbg: --global 8 --local 4 --arg in[64]=i*7 --arg out[1<<17] --arg n=20000
// cldbg: --arg seed=1 --arg stride=0 --arg print_at=2 --arg stray_at=3
kernel void alone(global const uint *in, global uint *out, uint n, uint seed, uint stride, uint print_at, uint stray_at)
{
    uint id = get_global_id(0), x = id + seed, best = 0, never, small[16] = {0}, large[5000];
    body b = {(float3)(0), 1, &best};
    for (uint i = 0; i < n; i++) {
        uint fresh[2];
        fresh[i % 2] = in[i % 64];
        x = churn(small, 3, churn(small, 2, x + fresh[i % 2]));
        large[x % 5000] = i; // more addresses than there are rows
        b.at.xz += (float2)(1, 2);
        if (x > *b.counter)
            *b.counter = x;
        if (i == print_at)
            printf("%u\n", x);
        if (i == stray_at)
            x += in[64 + id];
        for (uint j = 0; j < stride; j++)
            out[((i * stride + j) * 8 + id) % (1 << 17)] = x;
        out[i % 100 * 8 + id] ^= x;
    }
}

// cldbg: --global 8 --local 4 --arg out[320] --arg n=3000
kernel void together(global uint *out, uint n)
{
    local uint tile[200], leader;
    uint id = get_global_id(0), lane = get_local_id(0), x = id, small[16] = {0};
    for (uint i = 0; i < n + get_group_id(0); i++) {
        tile[i % 50 * 4 + lane] = x;
        if (lane == i / 1000 % 4)
            leader = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        x = churn(small, lane, x + leader + tile[i % 50 * 4 + (lane + 1) % 4]);
        out[i % 40 * 8 + id] = x;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
}

// cldbg: --global 2 --arg out[2]
kernel void duff(global uint *out)
{
    uint left = 5, x = 0;
    switch (get_global_id(0)) {
        do {
        case 0: x += 2;
        case 1: x += 1;
        } while (--left);
    }
    out[get_global_id(0)] = x;
}

// cldbg: --global 16 --local 8 --arg out[16] --arg n=3000
kernel void ring(global float *out, int n)
{
    local float values[8];
    int lane = get_local_id(0);
    float v = get_global_id(0);
    for (int i = 0; i < n; i++) {
        values[lane] = v;
        barrier(CLK_LOCAL_MEM_FENCE);
        v = (v + values[(lane + 1) % 8]) / 2 + 1;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = v;
}
