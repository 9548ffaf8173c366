// A line's comment lists the compiler versions under which it is flagged.
void shared_helper(void) {
    barrier(CLK_LOCAL_MEM_FENCE); // conditional-barrier: 1600 1700 1701
}
kernel void through_call(void) { if (get_local_id(0) < 4) shared_helper(); }
kernel void through_call_too(void) { if (get_local_id(0) < 8) shared_helper(); }

kernel void early_return(int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); // conditional-barrier: 1600 1700 1701
}

kernel void strided_loop(int n) {
    for (int i = get_local_id(0); i < n; i += 64)
        barrier(CLK_LOCAL_MEM_FENCE); // conditional-barrier: 1600 1700 1701
}

kernel void returning_assert(int n) {
    assert_r(get_global_id(0) < n); // assert-before-barrier: 1600 1700 1701
    barrier(CLK_LOCAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void reduction(local int *sums, int n) {
    int i = get_local_id(0);
    assert_r(n > 0);
    assert(i < n);
    if (get_group_id(0) >= n)
        return;
    for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
        if (i < half_size)
            sums[i] += sums[i + half_size];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    assert_r(sums[i] > 0);
}

__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void alone(void) { if (get_global_id(0)) barrier(CLK_LOCAL_MEM_FENCE); }

kernel void accepted(void) {
    if (get_local_id(0)) barrier(CLK_LOCAL_MEM_FENCE); // cldbg: allow conditional-barrier
    // cldbg: allow nan, conditional-barrier
    /* The reason may stand between. */
    if (get_local_id(1)) barrier(CLK_LOCAL_MEM_FENCE);
    // cldbg: allow assert-before-barrier
    if (get_local_id(2)) barrier(CLK_LOCAL_MEM_FENCE); // conditional-barrier: 1600 1700 1701
}
