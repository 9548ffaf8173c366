// cldbg: --options -cl-std=CL3.0
// Only the last group, which is smaller, has these faults.

// cldbg: --global 11 --local 8 --arg out[11] --arg sizes[1]
kernel void assumes_full_groups(global int *out, global const int *sizes)
{
    local int tile[8];
    int l = get_local_id(0);
    tile[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    int good = tile[get_local_size(0) - 1 - l];
    out[get_global_id(0)] = good + tile[7 - l]; // want uninitialized x3
    if (sizes[get_local_size(0) - 8]) // want out-of-bounds x3: sizes\[-5\]
        return;
}

// cldbg: --global 11 --local 8 --arg out[16]
kernel void overlapping_groups(global int *out)
{
    out[get_group_id(0) * get_local_size(0) + get_local_id(0)] = get_global_id(0); // want data-race: in another group
}

// cldbg: --global 11 --local 8
kernel void divided(void)
{
    if (get_group_id(0) == 0 || get_local_id(0) < 2)
        barrier(CLK_LOCAL_MEM_FENCE); // want barrier-divergence: only 2 of the group's 3 work-items
}
