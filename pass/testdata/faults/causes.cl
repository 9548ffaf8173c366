// cldbg: --options -cl-std=CL3.0
// Each finding names what was meant to prevent it.

static void sync(void) { barrier(CLK_GLOBAL_MEM_FENCE); }

// cldbg: --global 16 --local 8 --arg data[16]=i
kernel void barrier_flags(global int *data)
{
    local int none[8], other[8], unparted[8];
    int l = get_local_id(0), g = get_global_id(0);
    none[l] = g;
    barrier(0);
    int sum = none[7 - l]; // want data-race: does not order local memory: its flags, `0`, lack CLK_LOCAL_MEM_FENCE
    other[l] = g;
    sync();
    sum += other[7 - l]; // want data-race: `CLK_GLOBAL_MEM_FENCE`, lack CLK_LOCAL_MEM_FENCE
    for (int round = 0; round < 2; round++) {
        unparted[l] = g;
        sum += unparted[7 - l]; // want data-race: unparted[^|]*\|[^|]* it here$
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    data[g] = sum;
}

static void unlock(global int *busy) { atomic_xchg(busy, 0); }

// cldbg: --global 8 --local 1 --arg busy[3] --arg none[1] --arg flags[1] --arg loads[1] --arg good[1]
kernel void lock_fences(global int *busy, global int *none, global int *flags, global int *loads, global int *good)
{
    while (atomic_cmpxchg(busy, 0, 1) != 0)
        ;
    *none += 1; // want data-race: put mem_fence\(CLK_GLOBAL_MEM_FENCE\) before it.*waits here, and needs mem_fence
    unlock(busy);
    while (atomic_cmpxchg(busy + 1, 0, 1) != 0)
        ;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    *good += 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    *loads += 1; // want data-race: read_mem_fence orders only loads[^|]*$
    read_mem_fence(CLK_GLOBAL_MEM_FENCE);
    unlock(busy + 1);
    while (atomic_cmpxchg(busy + 2, 0, 1) != 0)
        ;
    *flags += 1; // want data-race: mem_fence does not order global memory: its flags, `CLK_LOCAL_MEM_FENCE`
    mem_fence(CLK_LOCAL_MEM_FENCE);
    unlock(busy + 2);
}

// cldbg: --global 8 --local 8 --arg in[32]=i
kernel void copy_count(global const int *in)
{
    local int tile[8];
    int count = get_local_id(0) < 7 ? 8 : 5;
    event_t e = async_work_group_copy(tile, in, count, 0); // want async-copy x1: number of elements, `count`, is 5 in work-item 7 but 8 in work-item 0
    wait_group_events(1, &e);
}

// cldbg: --global 8 --local 8 --arg in[32]=i
kernel void copy_ends(global const int *in)
{
    local int tile[16];
    int l = get_local_id(0);
    event_t e = async_work_group_strided_copy(tile + l, in + 2 * l, 4, 1 + l % 2, 0); // want async-copy x7: destination, `tile \+ l`, is &tile\[1\] .* but &tile\[0\].*likewise
    wait_group_events(1, &e);
}

typedef struct { float3 position; float mass; } Body;

// cldbg: --global 16 --arg rgb[12] --arg bodies[8] --arg plain[15] --arg out[16]
kernel void padding(global const uchar3 *rgb, global const Body *bodies, global const float3 *plain, global float *out)
{
    int i = get_global_id(0);
    out[i] = rgb[i].x; // want out-of-bounds: uchar3 takes 4 bytes.*fit 16 elements of 3 bytes, but the kernel needs 64
    out[i] += bodies[i].mass; // want out-of-bounds: Body takes 32 bytes.*mass is at byte 16, not 12.*fit 16 elements of 16 bytes
    out[i] += plain[i].x; // want out-of-bounds: plain is declared here$
}
