// What a survey cannot check, it says. The warning is at the kernel's name.

// cldbg: --global 2 --local 2 --arg in[2] --arg out[1]
__kernel void follows_an_allowed_fault(__global int *in, __global int *out) // want unchecked: follow from an earlier one
{
    *out = in[2] + get_global_id(0); // cldbg: allow out-of-bounds
}

// The lock that orders the sum is no longer among those that the work-item remembers.
// cldbg: --global 2 --local 1 --arg mutexes[24] --arg sum[1] --arg a[1]
__kernel void holds_many_locks(__global int *mutexes, __global int *sum, __global int *a) // want unchecked: too many to follow
{
    int g = get_global_id(0);
    for (int i = 0; i < 12; i++)
        while (atomic_cmpxchg(mutexes + (i ? 12 * g + i : 0), 0, 1))
            ;
    *sum += 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(mutexes, 0);
    *a = g; // want data-race: a\[0\]
}

// cldbg: --global 1 --local 1 --arg in[70]
__kernel void starts_many_copies(__global const int *in) // want unchecked: still pending 64 events later
{
    __local int tile[70];
    event_t events[70];
    for (int i = 0; i < 70; i++)
        events[i] = async_work_group_copy(tile + i, in + i, 1, 0);
    wait_group_events(70, events);
}

// Every work-item strays, which must not hide the faults that owe nothing to that.
// cldbg: --global 2 --local 2 --arg in[2] --arg a[2] --arg out[4] --arg zero=0
__kernel void independent_of_a_stray(__global int *in, __global int *a, __global float *out, float zero)
{
    int i = get_global_id(0);
    a[i] = in[i + 2]; // want out-of-bounds
    out[i] = a[1 - i]; // want data-race: a\[
    out[i + 2] = zero / zero; // want nan x2
}

// Of the groups that added to the total, only the last is remembered.
// cldbg: --global 4 --local 1 --arg tickets[1] --arg total[1] --arg late[1] --arg out[1]
__kernel void follows_a_crowd(__global int *tickets, __global int *total, __global int *late, __global int *out) // want unchecked: too many to follow
{
    atomic_inc(total);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(late);
    if (atomic_inc(tickets) == 3)
        *out = *total + *late; // want data-race: late
}
