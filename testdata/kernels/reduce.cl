// A correct tree reduction: each group sums its part of the input in local memory.
// Step over the barriers with `next` and `reverse-next`, and `print partial`.

#define GROUP 16

// cldbg: --global 64 --local 16 --arg 'in[64]=i' --arg 'sums[4]'
__kernel void reduce(__global const int *in, __global int *sums)
{
    __local int partial[GROUP];
    int lid = get_local_id(0);

    partial[lid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int reach = GROUP / 2; reach > 0; reach /= 2) {
        // marker: round
        if (lid < reach)
            partial[lid] += partial[lid + reach];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (lid == 0)
        sums[get_group_id(0)] = partial[0];
}
