// cldbg: --global 16 --local 8 --arg 'out[32]' --arg 'bins[4]' --arg 'cells[16]' --arg 'in[64]=i'
typedef struct {
    int id;
    float2 at;
} cell;

kernel void scatter(global float *out, global int *bins, global cell *cells, global const float *in)
{
    local float tile[8];
    int i = get_global_id(0), l = get_local_id(0);
    event_t copied = async_work_group_copy(tile, in + 8 * get_group_id(0), 8, 0);
    wait_group_events(1, &copied);
    float mine = tile[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[7 - l] = mine * 2;
    vstore2(vload2(i, in), i, out);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (l == 0)
        out[2 * i + 3] = tile[0];
    atomic_add(&bins[0], 3);
    atomic_cmpxchg(&bins[1], 0, 7);
    cell c = {i, (float2)(mine, 0.5f)};
    cells[i] = c;
    for (int k = 0; k < 1000 && i == 5; k++)
        bins[2] += k;
    cell half_set;
    half_set.id = i;
    if (i == 15)
        cells[i] = half_set; // cldbg: allow uninitialized
}
