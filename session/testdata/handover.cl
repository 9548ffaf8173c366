// cldbg: --global 40 --local 2 --arg 'partial[20]' --arg 'done[1]' --arg 'out[1]' --arg 'last[1]'
// The last group waits for the others, and takes what the first has left.
kernel void handover(volatile global int *partial, global int *done, global int *out, global int *last)
{
    int group = get_group_id(0);
    last[0] = get_global_id(0); // cldbg: allow data-race
    if (get_local_id(0) != 0)
        return;
    partial[group] = 100 + group;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(done);
    if (group == 19) {
        while (atomic_add(done, 0) < 20);
        out[0] = partial[0];
    }
}
