// Kernels that are large enough to be built from calls, which must still share their variables.

#define TWICE(s) s s
#define OFTEN(s) TWICE(TWICE(TWICE(TWICE(TWICE(s)))))

typedef struct { float weight; int hits[2]; } tally;

// A CPU's compiler must not fuse this product with the caller's sum, and NVIDIA's must still do so.
float scaled(float x, float by) { return x * by; }

// cldbg: --global 32 --local 8 --offset 5 --arg in[64]=i*0.37f --arg out[64]
__kernel void without_barriers(__global const float *in, __global float *out)
{
    float x = in[get_global_id(0)];
    OFTEN(x = scaled(x, 0.913f) + scaled(in[get_local_id(0) + get_group_id(0)], 1.0f / get_local_size(0)); x += x * 0.01f;)
    out[get_global_id(0)] = x + get_num_groups(0);
}

// cldbg: --global 16 --local 8 --arg in[16]=i*0.37f --arg out[16] --arg rounds=3
__kernel void between_barriers(__global const float *in, __global float *out, int rounds)
{
    __local float tile[8];
    int lane = get_local_id(0);
    float kept[4] = {1, 2, 3, 4}, *at = kept, last;
    tally t = {0.5f, {0, 0}};
    for (int round = 0; round < rounds; round++) {
        float x = round ? last : in[get_global_id(0)];
        OFTEN(x = x * 0.7f + *at; at = kept + (t.hits[lane & 1]++ & 3); *at += t.weight;)
        last = x;
        tile[lane] = *at;
        barrier(CLK_LOCAL_MEM_FENCE);
        TWICE(TWICE(for (int i = 0; i < 8; i++) { if (i == lane) break; t.weight += tile[i] * 0.01f; } in += 0;))
        if (t.weight > 1e6f)
            t.weight = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = t.weight + kept[lane & 3];
}
