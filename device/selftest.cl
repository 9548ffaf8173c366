// One kernel for each fault that a driver is known to have. Each runs in two groups of eight with
// five = 5, and every work-item must leave 1 in its element. All are correct OpenCL C.

// A counter of a loop that work-items leave at different times is still needed after a barrier.
__kernel void shared_counters(__global int *out, int five)
{
    int id = get_local_id(0), right = 1;
    for (int round = 0; round < five; round++) {
        int steps = 0;
        for (float sum = 0; sum < five; sum += id + 1)
            steps++;
        barrier(CLK_LOCAL_MEM_FENCE);
        right &= steps == (five + id) / (id + 1);
    }
    out[get_global_id(0)] = right;
}

// Work-items part ways after a barrier that the whole group might have skipped.
__kernel void skipped_barriers(__global int *out, int five)
{
    __local int tile[8];
    int id = get_local_id(0), group = get_group_id(0);
    __global int *own = out + get_global_id(0);
    *own = id >= 3;
    if (group < five) {
        tile[id] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = id; i < 3; i += 8)
            *own += tile[7 - i];
    } else if (group < five + 2) {
        for (int i = id; i < 3; i += 8)
            *own -= 1;
    }
}

// After a barrier, in a loop with two exits, a variable is reached only through a stored pointer.
typedef struct { __private int *count; } holder;

static __attribute__((noinline)) int count(__private holder *h) { return ++*h->count; }

__kernel void escaped_variables(__global int *out, int five)
{
    int calls = 0;
    holder h = {&calls};
    for (int round = 0; round < five; round++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (out[16 + round])
            break;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    out[get_global_id(0)] = count(&h);
}
