// The plain reads that may meet atomics. Each buffer named good is the correct twin of the bug beside it.

static uint swap(volatile __global uint *word, uint expected, uint wanted) { return atomic_cmpxchg(word, expected, wanted); }

static void add_through_unions(volatile __global float *sum, float v)
{
    union { uint bits; float value; } old, next;
    do {
        old.value = *sum;
        next.value = old.value + v;
    } while (atomic_cmpxchg((volatile __global uint *)sum, old.bits, next.bits) != old.bits);
}

// cldbg: --global 8 --local 4 --arg good[8] --arg good2[2]
__kernel void float_sums(__global float *good, __global int *good2)
{
    int i = get_global_id(0), bin = i % 2;
    add_through_unions(good + bin, i);
    add_through_unions(&good[2], i);

    __global uint *word = (__global uint *)(good + 4 + bin);
    uint seen = as_uint(good[bin + 4]), guess;
    do
        seen = swap(word, guess = seen, as_uint(as_float(seen) + i));
    while (seen != guess);

    for (float owed = i; owed != 0;)
        owed = atomic_xchg(good + 6, atomic_xchg(good + 6, 0.0f) + owed);

    for (int best = good2[bin]; best < i;)
        best = atomic_cmpxchg(&good2[bin], best, i);
}

// cldbg: --global 8 --local 8 --arg a[1] --arg b[2] --arg c[1] --arg d[1] --arg e[1] --arg good[1] --arg out[8]
__kernel void reads_that_feed_no_swap(__global int *a, __global int *b, __global int *c, volatile __global int *d,
                                      volatile __global int *e, volatile __global int *good, __global int *out)
{
    int i = get_global_id(0);
    atomic_xchg(a, i);
    out[i] = *a; // want data-race: a\[0\]
    atomic_inc(b + 1);
    atomic_cmpxchg(b, b[1], i); // want data-race: b\[1\]
    int old = *c;
    atomic_cmpxchg(c, old, i);
    old = *c; // want data-race: c\[0\]
    atomic_inc(d);
    out[i] += old + *d; // want data-race: d\[0\]
    if (i == 0)
        *e += 1; // want data-race: e\[0\]
    else
        atomic_inc(e);
    if (*good < i)
        atomic_max(good, i);
}

// cldbg: --global 8 --local 8 --arg out[8] --arg total[1]
__kernel void counts_in_local_memory(__global int *out, volatile __global int *total)
{
    __local int count, good;
    int l = get_local_id(0);
    if (l == 0) {
        atomic_xchg(&count, 0);
        atomic_xchg(&good, 0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    if (atomic_inc(&good) < 8)
        atomic_inc(total);
    out[l] = count; // want data-race: count
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] += good;
    out[l] += *total; // want data-race: total
}

// The owner of a flag may read it plainly while others poll it.
// cldbg: --global 4 --local 4 --arg good[1] --arg out[4]
__kernel void owns_a_flag(__global int *good, __global int *out)
{
    int i = get_global_id(0), was = i == 0 ? *good : 0;
    if (*(volatile __global int *)good)
        out[i] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i == 0)
        atomic_xchg(good, was + 1);
}

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

// cldbg: --global 4 --local 4 --arg a[1] --arg good[1]
__kernel void mixed_sizes(__global ulong *a, __global ulong *good)
{
    atom_inc(good);
    if (get_global_id(0) == 0)
        atom_inc(a); // want data-race: another size
    else
        atomic_inc((__global uint *)a + 1);
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_inc((__global uint *)good + 1);
}
#endif
