// cldbg: --options -cl-std=CL3.0

// cldbg: --global 5,3 --local 4,2 --offset 7,1 --arg out[120]
kernel __attribute__((reqd_work_group_size(4, 2, 1))) void ids(global int *out)
{
    local int members;
    if (get_local_linear_id() == 0)
        members = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&members);
    barrier(CLK_LOCAL_MEM_FENCE);
    global int *own = out + 8 * get_global_linear_id();
    own[0] = get_global_id(0) + 100 * get_global_id(1);
    own[1] = get_group_id(0) + 100 * get_group_id(1);
    own[2] = get_local_linear_id();
    own[3] = get_local_size(0) + 100 * get_local_size(1);
    own[4] = get_enqueued_local_size(0) + 100 * get_num_groups(0);
    own[5] = get_global_size(0) + 100 * get_global_offset(0);
    own[6] = members;
}
