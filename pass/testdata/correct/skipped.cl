// Barriers that a whole group may skip, followed by branches that divide it.

// cldbg: --global 32 --local 8 --arg in[32]=i --arg out[32]
kernel void returns_twice(global const uint *in, global uint *out)
{
    local uint tile[8];
    uint l = get_local_id(0), g = get_global_id(0);
    if (in[get_group_id(0)] == 2)
        return;
    tile[l] = g;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[in[g]] = tile[(l + 5) % 8];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l % 3 == 0)
        return;
    out[in[g]] += 100;
}

// cldbg: --global 32 --local 8 --arg in[32]=i --arg out[32]
kernel void ends_an_arm(global const uint *in, global uint *out)
{
    local uint tile[8];
    uint l = get_local_id(0), g = get_global_id(0);
    if (in[get_group_id(0)] != 2) {
        tile[l] = g;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l % 3)
            out[in[g]] = tile[(l + 5) % 8];
    }
}

// cldbg: --global 32 --local 8 --arg in[32]=i --arg out[32]
kernel void ends_a_short_loop(global const uint *in, global uint *out)
{
    local uint tile[8];
    uint l = get_local_id(0), g = get_global_id(0), rounds = in[get_group_id(0)] & 1;
    for (uint i = 0; i < rounds; i++) {
        tile[l] = g;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l % 3)
            out[in[g]] = tile[(l + 5) % 8];
    }
}
