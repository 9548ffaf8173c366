#define BINS 256

// Each group counts in local memory, then adds its counts to the global ones.
__kernel void histogram(__global const uint *values, __global uint *bins, int n)
{
    __local uint counts[BINS];
    for (int b = get_local_id(0); b < BINS; b += get_local_size(0))
        counts[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&counts[values[i] % BINS]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int b = get_local_id(0); b < BINS; b += get_local_size(0))
        atomic_add(&bins[b], counts[b]);
}
