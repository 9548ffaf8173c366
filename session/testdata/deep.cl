// cldbg: --global 4 --arg out[4] --arg n=90000
uint mix_in(uint *seen, uint id, int n)
{
    uint x = id;
    for (int i = 0; i < n; i++) {
        x = x * 5 + 1;
        seen[i % 4] = i + id;
        if (id == 2 && i == 75000)
            break;
    }
    return x;
}

kernel void deep(global uint *out, int n)
{
    uint id = get_global_id(0), before = 10 * id, seen[4];
    out[id] = 7;
    out[id] += mix_in(seen, id, n) + before;
}
