static void lock(volatile __global int *mutex)
{
    while (atomic_cmpxchg(mutex, 0, 1) != 0)
        ;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}

static void unlock(volatile __global int *mutex)
{
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(mutex, 0);
}

// cldbg: --global 32 --local 1 --arg mutexes[4] --arg sums[4] --arg wrong[1] --arg after[1] --arg unfenced[1]
__kernel void locks(__global int *mutexes, volatile __global int *sums, __global int *wrong, __global int *after, __global int *unfenced)
{
    int g = get_global_id(0);
    for (int i = 0; i < 3; i++) {
        lock(mutexes + i);
        sums[i] += g;
        if (i == g % 2)
            *wrong += 1; // want data-race: wrong
        unlock(mutexes + i);
    }
    lock(mutexes + 3);
    *unfenced += 1; // want data-race: unfenced
    atomic_xchg(mutexes + 3, 0);
    *after += 1; // want data-race: after
}

// The group that takes the last ticket adds up what all have left.
// cldbg: --global 32 --local 8 --arg tickets[1] --arg parts[32] --arg late[32] --arg out[8]
__kernel void last_group(__global uint *tickets, volatile __global int *parts, __global int *late, __global int *out)
{
    __local int is_last;
    int g = get_global_id(0), l = get_local_id(0);
    parts[g] = g;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == 0)
        is_last = atomic_inc(tickets) == get_num_groups(0) - 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    late[g] = g;
    if (!is_last)
        return;
    for (int i = l; i < get_global_size(0); i += 8) {
        out[l] += parts[i];
        out[l] += late[i]; // want data-race: late
    }
    if (l == 0)
        *tickets = 0;
}

// Whoever takes a ticket last resets it, while the others have only just taken theirs.
// cldbg: --global 2 --local 1 --arg tickets[20000] --arg n=20000
__kernel void reset_tickets(__global uint *tickets, int n)
{
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    for (int t = 0; t < n; t++)
        if (atomic_inc(tickets + t) == get_num_groups(0) - 1)
            tickets[t] = 0;
}

// The fence comes too early to release what the group writes after it.
// cldbg: --global 8 --local 4 --arg tickets[1] --arg parts[8] --arg total[1] --arg out[1]
__kernel void fence_before_the_write(__global uint *tickets, __global int *parts, volatile __global int *total, __global int *out)
{
    int g = get_global_id(0);
    atomic_add(total, g);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    parts[g] = g;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0 && atomic_inc(tickets) == 1)
        *out = *total + parts[7 - g]; // want data-race: parts
}
