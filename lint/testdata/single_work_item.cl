// A line's comment lists the compiler versions under which it is flagged.
size_t my_id(void) { return get_local_id(0); }
void wait_for_all(void) { barrier(CLK_LOCAL_MEM_FENCE); }

kernel void no_id(global int *a) { // single-work-item-barrier: 1600 1700 1701
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (int i = 0; i < 4; i++)
        barrier(CLK_GLOBAL_MEM_FENCE);
}
kernel void newer_name(void) { work_group_barrier(CLK_LOCAL_MEM_FENCE); } // single-work-item-barrier: 1600 1700 1701
kernel void size_only(global int *a) { barrier(0); *a = get_local_size(0); } // single-work-item-barrier: 1600 1700 1701
kernel void global_linear(global int *a) { barrier(0); *a = get_global_linear_id(); } // single-work-item-barrier: 1600 1700 1701
kernel void id_in_helper(global int *a) { barrier(0); *a = my_id(); } // single-work-item-barrier: 1600 1700 1701

__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void one(void) { barrier(0); } // single-work-item-barrier: 1600 1700 1701
__attribute__((reqd_work_group_size(1, 1, 2)))
kernel void two(void) { barrier(0); } // single-work-item-barrier: 1600 1700

kernel void barrier_in_helper(void) { wait_for_all(); }
kernel void fence(void) { mem_fence(CLK_LOCAL_MEM_FENCE); }
kernel void global_id(global int *a) { barrier(0); *a = get_global_id(0); }
kernel void local_id(global int *a) { barrier(0); *a = get_local_id(0); }
kernel void group_id(global int *a) { barrier(0); *a = get_group_id(0); }
kernel void local_linear(global int *a) { barrier(0); *a = get_local_linear_id(); }
