// cldbg: --global 40 --local 2 --arg 'partial[20]' --arg 'done[1]' --arg 'out[1]' --arg 'last[1]'
// The group that finishes last adds up what the others have left.
kernel void handover(volatile global int *partial, global int *done, global int *out, global int *last)
{
    int group = get_group_id(0);
    last[0] = get_global_id(0); // cldbg: allow data-race
    if (get_local_id(0) != 0)
        return;
    partial[group] = 100 + group;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_inc(done) == get_num_groups(0) - 1)
        out[0] = partial[(group + 1) % 20];
}
