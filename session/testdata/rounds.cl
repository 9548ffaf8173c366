// cldbg: --global 64 --local 64 --arg 'out[1]'
// The work-items take turns, the last one first.
kernel void rounds(global int *out)
{
    for (int turn = 63; turn >= 0; turn--) {
        for (int k = 0; k < 1000 && turn == get_local_id(0); k++)
            out[0]++;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
