// In a large kernel, accesses that are alike share a routine. Each fault must still be found at its own line.

#define TWICE(s) s s
#define OFTEN(s) TWICE(TWICE(TWICE(TWICE(TWICE(s)))))

int fetch(const int *table, int at) { return table[at] + table[(at + 1) & 3] + table[(at + 2) & 3]; } // want out-of-bounds x1

// cldbg: --global 8 --local 8 --arg in[8]=i --arg out[8]
__kernel void among_many(__global const int *in, __global int *out)
{
    __local int tile[8];
    int id = get_global_id(0), at = in[id], sum = 0, table[4], half_set[4];
    table[0] = at; table[1] = 2; table[2] = 3; table[3] = 4;
    half_set[0] = 1; half_set[1] = 2;
    tile[at] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    OFTEN(sum ^= in[at ^ 1]; sum ^= tile[at ^ 2]; sum ^= half_set[at & 1]; sum ^= fetch(table, at & 3);)
    sum ^= in[at == 2 ? 8 : at]; // want out-of-bounds x1
    OFTEN(sum ^= in[at ^ 3];)
    sum ^= fetch(table, at == 4 ? 4 : 0);
    sum ^= half_set[at == 6 ? 2 : 0];
    out[id] = sum; // want uninitialized x1
}
