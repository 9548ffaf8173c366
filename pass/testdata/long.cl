// cldbg: --global 2 --arg out[2] --arg rounds=50000
__kernel void counts(__global uint *out, int rounds)
{
    uint sum = 0;
    for (int i = 0; i < rounds; i++)
        sum += i;
    out[get_global_id(0)] = sum;
}

// cldbg: --global 2 --arg out[2] --arg rounds=50000
__kernel void takes_turns(__global uint *out, int rounds)
{
    uint sum = atomic_inc(out);
    for (int i = 0; i < rounds; i++)
        sum += i;
    atomic_add(out + 1, sum);
}
