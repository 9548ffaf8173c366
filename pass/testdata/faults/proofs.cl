// One group is run symbolically, and stands for all. These faults are only in some groups, rounds or data.

// cldbg: --global 256 --local 8 --arg in[256]=i --arg out[256]
__kernel void rare_local_faults(__global const int *in, __global int *out)
{
    __local int by_group[8], by_data[8], by_round[8], equal[8], unset[8];
    int id = get_global_id(0), lane = get_local_id(0);
    by_group[get_group_id(0) == 29 ? lane / 2 : lane] = id; // want data-race x4
    by_data[lane] = id;
    if (in[id] != 200)
        unset[lane] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane % 2 == 0 || in[id] == 101)
        by_data[lane / 2] = id; // want data-race x1
    equal[lane / 2] = in[id] / 2;
    for (int round = 0; round < 5000; round++) {
        by_round[round == 4999 ? lane & 6 : lane] = id; // want data-race
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[id] = unset[7 - lane]; // want uninitialized x1
}

// cldbg: --global 256 --local 8 --arg in[256]=i --arg rows[3*250+1] --arg strided[1024] --arg scattered[256] --arg equal[128] --arg out[1024] --arg n=250
__kernel void rare_global_faults(__global const int *in, __global int *rows, __global int *strided, __global int *scattered,
                                 __global int *equal, __global int *out, int n)
{
    int id = get_global_id(0), at;
    for (int row = 0; row < 3 && id <= n; row++)
        rows[row * n + id] = id; // want data-race
    for (int i = id; i < 1024; i += get_global_size(0) - 1)
        strided[i] += id; // want data-race
    scattered[in[id] == 255 ? 0 : in[id]] = id; // want data-race x1
    equal[in[id] / 2] = in[id] / 2;
    at = 4 * id;
    for (int i = 0; i < 4; i++)
        out[++at] = i; // want out-of-bounds x1
}

// An update claims only its write.
// cldbg: --global 256 --local 8 --arg in[256]=i --arg sums[256]
__kernel void rare_update(__global const int *in, __global int *sums)
{
    sums[in[get_global_id(0)] % 255] += 1; // want data-race
}

// Only the last group disagrees about the barrier.
// cldbg: --global 256 --local 8 --arg n=255
__kernel void rare_divergence(int n)
{
    if (get_global_id(0) >= n)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); // want barrier-divergence x7
}

// The integers in a struct or a vector that the kernel is given are known, until it changes them.
typedef struct { int width, step; } layout;

// cldbg: --global 16 --local 8 --arg out[16] --arg kept={16,1} --arg changed={16,1} --arg last={15,16}
__kernel void given_layouts(__global int *out, layout kept, layout changed, int2 last)
{
    int id = get_global_id(0), *step = &changed.step;
    *step = 2;
    out[id * kept.step] = 1;
    assert(id != 15 || out[id * changed.step] == 0); // want out-of-bounds x1
    assert(id != 3 || out[last.y] == 0); // want out-of-bounds x1
}

// A launch this large tells its suspects in another way on a CPU. Each comes from one work-item at the end of a group.
// cldbg: --global 131072 --local 256 --arg in[131072]=i --arg out[131072]
__kernel void rare_suspects(__global const int *in, __global float *out)
{
    int id = get_global_id(0), x = in[id];
    out[id] = sqrt(x == 511 ? -1.0f : 1.0f); // want nan x1
    if (x == 1023)
        out[id] = x * 0x7fffffff; // want overflow x1
    assert(x != 131071); // want assert x1
}

// Nobody returns, so the group need not run in lockstep. After such a barrier PoCL would have all take the first one's branch.
// cldbg: --global 256 --local 8 --arg out[256] --arg n=256
__kernel void nobody_returns(__global int *out, int n)
{
    __local int tile[8];
    int id = get_global_id(0), lane = get_local_id(0);
    if (id >= n)
        return;
    if (n > 100) {
        for (int i = lane; i < 8; i += 8)
            tile[i] = id;
        barrier(CLK_LOCAL_MEM_FENCE);
    } else {
        for (int i = 0; i < n; i++)
            out[i] = 0;
    }
    if (lane == 5)
        out[tile[7 - lane] + 6] = 1; // want out-of-bounds x1
}

// All return from a late round, so that the barrier does not order what they stored in the earlier ones.
void fill_until(__local int *own, int last)
{
    for (int round = 0; round < 100000; round++) {
        if (round == last)
            return;
        *own = round + get_local_id(0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// cldbg: --global 32 --local 8 --arg in[1]=5 --arg out[32]
__kernel void returns_before_barrier(__global const int *in, __global int *out)
{
    __local int tile[8];
    int lane = get_local_id(0);
    fill_until(tile + lane, in[0]);
    out[get_global_id(0)] = tile[7 - lane]; // want data-race
}
