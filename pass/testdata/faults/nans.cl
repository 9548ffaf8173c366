// The ways in which a NaN reaches global memory. Each buffer named good gets only data that looks like one.

typedef union { uint bits; float value; } Word;

// cldbg: --global 4 --local 4 --arg a[4] --arg sum[1] --arg bits[1] --arg good[4] --arg good2[4]
__kernel void through_atomics(__global float *a, __global float *sum, __global uint *bits, __global float *good, __global uint *good2)
{
    int i = get_global_id(0);
    float x = i;
    atomic_xchg(a + i, x / x); // want nan x1: x / x
    Word old, next;
    do {
        old.value = *sum;
        next.value = old.value + sqrt(x - 1); // want nan: sqrt
    } while (atomic_cmpxchg((__global uint *)sum, old.bits, next.bits) != old.bits);
    atomic_xchg(bits, as_uint(log(x - 1))); // want nan x1: log
    atomic_cmpxchg((__global uint *)good + i, 1, as_uint(x / x));
    atomic_xchg(good2 + i, 0x7fe80002 + i);
}

typedef struct { int count; float3 points[300]; } Cloud;

// cldbg: --global 1 --arg cloud[1] --arg word[1] --arg a[4] --arg good[1] --arg good2[2] --arg zero=0
__kernel void through_stores(__global Cloud *cloud, __global Word *word, __global float *a, __global Cloud *good, __global float *good2, float zero)
{
    Cloud made;
    made.count = 0x7fe80002;
    for (int i = 0; i < 300; i++)
        made.points[i] = i;
    *good = made;
    good->count = made.count;
    made.points[299].z = zero / zero; // want nan: zero / zero
    *cloud = made;
    Word w = {.value = sqrt(zero - 1)}; // want nan: sqrt
    *word = w;
    *(__global uint *)a = as_uint(log(zero - 1)); // want nan: log
    *(__global int *)good2 = (int)zero - 1;
    good2[1] = isnan(sincos(1 / zero, a + 1)); // want nan: sincos
    ushort kept;
    vstore_half(acos(zero + 2), 0, (__private half *)&kept); // want nan: acos
    a[2] = vload_half(0, (__private half *)&kept);
}

// cldbg: --global 1 --arg cloud[1]
__kernel void unset_far_into_a_struct(__global Cloud *cloud)
{
    Cloud made;
    made.count = 300;
    for (int i = 0; i < 299; i++)
        made.points[i] = i;
    *cloud = made; // want uninitialized: depends on made
}

// cldbg: --global 4 --local 4 --arg last[1] --arg a[4] --arg out[12]
__kernel void beside_a_race(__global float *last, __global float *a, __global float *out)
{
    __local float unset[4];
    int i = get_global_id(0);
    *last = i; // want data-race: last
    out[i] = sqrt(-1 - *last);
    out[i + 4] = a[i] / a[i]; // want nan x4: a\[i\] / a\[i\]
    out[i + 8] = unset[i]; // want uninitialized x4: depends on unset
}
