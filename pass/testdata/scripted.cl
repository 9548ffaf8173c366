// Each work-item follows its part of a script: 0 does nothing, n reads tile[n - 1], and -n writes it.
// cldbg: --global 96 --local 96 --arg out[96]
kernel void scripted(global const char *script, global int *out)
{
    local int tile[96];
    int l = get_local_id(0), sum = 0;
    tile[l] = l;
    for (int phase = 0; phase < 3; phase++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int step = 0; step < 4; step++) {
            int op = script[(phase * 4 + step) * 96 + l];
            if (op > 0)
                sum += tile[op - 1];
            else if (op < 0)
                tile[-op - 1] = l;
        }
    }
    out[l] = sum;
}

// The same in global memory and three groups, where each phase has elements of its own.
// cldbg: --global 96 --local 32 --arg out[96] --arg tiles[3*96]
kernel void scripted_buffer(global const char *script, global int *out, global int *tiles)
{
    int id = get_global_id(0), sum = 0;
    for (int step = 0; step < 3 * 4; step++) {
        int op = script[step * 96 + id];
        global int *tile = tiles + step / 4 * 96;
        if (op > 0)
            sum += tile[op - 1];
        else if (op < 0)
            tile[-op - 1] = id + 1;
    }
    out[id] = sum;
}
