// Correct kernels that some driver gets wrong. Every work-item must leave 1 in its element.

int halvings(float x)
{
    for (int n = 0;; n++, x /= 2)
        if (x < 1)
            return n;
}

// cldbg: --global 16 --local 8 --arg out[32] --arg five=5
kernel void counter_in_helper(global int *out, int five)
{
    int n = halvings(get_local_id(0) + five - 4);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = n == 32 - clz((int)get_local_id(0) + 1);
}

// cldbg: --global 16 --local 8 --arg out[32] --arg five=5
kernel void counter_in_struct(global int *out, int five)
{
    struct { float time; int steps; } ray = {0, 0};
    for (float depth = get_local_id(0); depth < five + 3; depth += 1) {
        ray.time += 0.5f;
        ray.steps += 2;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = ray.steps == 2 * (8 - get_local_id(0)) && ray.time * 4 == ray.steps;
}

// cldbg: --global 16 --local 8 --arg out[32] --arg five=5
kernel void counter_in_round(global int *out, int five)
{
    local int slots[8];
    for (int round = 0; round < five; round++) {
        uint steps = 0;
        while (steps < get_local_id(0))
            steps++;
        barrier(CLK_LOCAL_MEM_FENCE);
        slots[steps] = get_local_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = slots[7 - get_local_id(0)] == 7 - steps;
    }
}

// cldbg: --global 16 --local 8 --arg out[32] --arg five=5
kernel void counter_by_goto(global int *out, int five)
{
    int steps = 0;
    float depth = get_local_id(0);
again:
    steps++;
    if ((depth += 1) < five + 3)
        goto again;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = steps == 8 - get_local_id(0);
}

// cldbg: --global 16 --local 8 --arg out[32] --arg five=5
kernel void branch_after_histogram(global int *out, int five)
{
    local int bins[3];
    int id = get_local_id(0), group = get_group_id(0);
    global int *own = out + get_global_id(0);
    *own = id >= 3;
    if (group < five) {
        for (int i = id; i < 3; i += 8)
            bins[i] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_inc(bins + id % 3);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = id; i < 3; i += 8)
            *own += bins[i] >= 2;
    } else if (group < five + 2) {
        for (int i = id; i < 3; i += 8)
            *own -= 1;
    }
}

// cldbg: --global 16 --local 8 --arg out[32] --arg five=5
kernel void value_kept_over_barrier(global int *out, int five)
{
    int own[8] = {0};
    own[get_local_id(0)] = 3;
    int before = own[1];
    barrier(CLK_LOCAL_MEM_FENCE);
    own[five - 4] = 7;
    out[get_global_id(0)] = before == (get_local_id(0) == 1 ? 3 : 0) && own[1] == 7;
}

void count(int **tally) { ++**tally; }

// cldbg: --global 16 --local 8 --arg out[32] --arg five=5
kernel void variable_behind_pointer(global int *out, int five)
{
    int calls = 0, *tally = &calls;
    for (int round = 0; round < five; round++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (out[16 + round])
            break;
        count(&tally);
    }
    out[get_global_id(0)] = *tally == five;
}
