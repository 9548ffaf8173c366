// cldbg: --global 12 --local 4 --arg 'in[12]=i*3' --arg 'out[12]=-1' --arg 'total[1]'
int weigh(local const int *tile, int j) { return tile[j] * (j + 1); }

kernel void blend(global const int *in, global int *out, global int *total)
{
    local int tile[4];
    int i = get_global_id(0), l = get_local_id(0), sum = 0;
    tile[l] = in[i] + in[(i + 5) % 12];
    out[i] += 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < 4; j++)
        if (j != l)
            sum += weigh(tile, j) + in[j];
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[l] += sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] += tile[3 - l];
    atomic_add(total, sum);
}
