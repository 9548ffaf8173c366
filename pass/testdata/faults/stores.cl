// Stores of the same value do not race. Each buffer named good is the correct twin of the bug beside it.

// cldbg: --global 8 --local 8 --arg a[32] --arg b[8] --arg c[1] --arg d[1] --arg good[32] --arg good2[1]
__kernel void overlapping(__global int *a, __global uint *b, __global int *c, __global int *d, __global int *good, __global uint *good2)
{
    int i = get_global_id(0);
    vstore4((int4)(1, 2, 3, 4), 0, a + i); // want data-race: writes a\[
    vstore4((int4)(0, 1, 2, 3) + 2 * i, 0, good + 2 * i);
    if (i == 0) {
        *b = 1; // want data-race: writes b\[0\]
        *good2 = 0x0100;
    } else {
        ((__global uchar *)b)[1] = 1;
        ((__global uchar *)good2)[1] = 1;
    }
    for (int v = i == 0 ? 1 : 2; v <= 2; v++)
        *c = v; // want data-race: writes c\[0\]
    *d |= 1; // want data-race: d\[0\]
}

// cldbg: --global 2 --local 1 --arg a[1] --arg good[1]
__kernel void changed_before_another_group(__global int *a, __global int *good)
{
    if (get_global_id(0) == 0)
        *a = 1; // want data-race: writes a\[0\].*another group
    *good = 2;
    barrier(CLK_GLOBAL_MEM_FENCE);
    *a = 2;
    *good = 2;
}

typedef struct { char tag; float3 at[2]; } Padded;

// cldbg: --global 4 --local 4 --arg a[1] --arg good[1] --arg good2[1]
__kernel void padding(__global Padded *a, __global Padded *good, __global float3 *good2)
{
    int i = get_global_id(0);
    union { Padded value; int4 noise[3]; } u;
    u.noise[0] = u.noise[1] = u.noise[2] = i;
    u.value.tag = 1;
    u.value.at[0].xyz = u.value.at[1].xyz = 2.0f;
    *good = u.value;
    *good2 = u.value.at[1];
    u.value.at[1].z = i;
    *a = u.value; // want data-race: writes a\[0\]
}

// cldbg: --global 8 --local 4 --arg a[4] --arg good[4]
__kernel void groups_copy_to_one_place(__global int *a, __global int *good)
{
    __local int own[4], same[4];
    own[get_local_id(0)] = get_group_id(0);
    same[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t e = async_work_group_copy(a, own, 4, 0); // want async-copy: writes a\[.*another group
    e = async_work_group_copy(good, same, 4, e);
    wait_group_events(1, &e);
}

typedef struct { int n; int rest[1]; } Open;
typedef struct { Open inner; int after; } Closed;

// cldbg: --global 4 --local 4 --arg a[8] --arg good[8] --arg closed[4]
__kernel void open_ended(__global Open *a, __global Open *good, __global Closed *closed)
{
    int i = get_global_id(0);
    a[i].n = good[i].n = i;
    a[i].rest[1] = 77; // want data-race: writes a\[
    good[i].rest[0] = 77;
    closed[i].inner.rest[1] = 0; // want out-of-bounds: rest has 1 element
}

// Work-item 0 comes back to what it wrote, after the others have raced with it.
// cldbg: --global 4 --local 4 --arg a[4] --arg out[4]
__kernel void one_bug_one_race(__global int *a, __global int *out)
{
    int i = get_global_id(0);
    a[i] = i + 1;
    out[i] = a[0]; // want data-race: a\[0\] and work-item
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] += a[i];
}

// In a launch of this size, a race word holds 12 bits of the epoch.
// cldbg: --global 65536 --local 2 --arg good[1] --arg a[1] --arg n=4096
__kernel void far_epochs(__global int *good, __global int *a, int n)
{
    int i = get_global_id(0);
    if (i == 0)
        *good = 1;
    for (int left = get_group_id(0) ? 0 : n; left > 0; left--)
        barrier(CLK_GLOBAL_MEM_FENCE);
    if (i == 1)
        *good = 2;
    if (i < 2)
        *a = i; // want data-race: writes a\[0\]
}

typedef struct { char tag; int id; } Tagged;
typedef struct { short low, high; } Pair;

// cldbg: --global 4 --local 4 --arg a[1] --arg b[1] --arg c[1] --arg d[1] --arg good[1]
__kernel void differs_in_the_last_part(__global Tagged *a, __global Pair *b, __global uchar4 *c, __global float3 *d, __global Pair *good)
{
    int i = get_global_id(0);
    Tagged tagged = {1, i};
    Pair pair = {1, i}, same = {1, 2};
    *a = tagged; // want data-race: writes a\[0\]
    *b = pair; // want data-race: writes b\[0\]
    *c = (uchar4)(1, 2, 3, i); // want data-race: writes c\[0\]
    *d = (float3)(1, 2, i); // want data-race: writes d\[0\]
    if (i % 2)
        *good = same;
    else
        *(__global int *)good = 0x20001;
}
